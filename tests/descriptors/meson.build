test_programs += {
  'descriptors': {
    'sources': files('descriptor_set_test.cpp', 'source_test.cpp'),
    'dependencies': protobuf_dep,
  },
}
subdir('bundled')

test(
  'protoc',
  find_program('python3'),
  args: ['-B', files('protoc_test.py')],
  depends: dynmsg_cli,
  env: {'DYNMSG_PROGRAM': dynmsg_cli.full_path()},
  timeout: 600,
)
