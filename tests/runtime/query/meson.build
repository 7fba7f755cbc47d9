if not query_enabled
  subdir_done()
endif

test_programs += {
  'query': {
    'sources': files('query_test.cpp'),
    'dependencies': dynmsg_query_static_dep,
    'suite': 'threads',
  },
}
test(
  'query_c',
  executable(
    'c_query_test',
    'c_query_test.c',
    dependencies: dynmsg_query_dep,
    override_options: ['warning_level=3', 'optimization=0'],
  ),
  args: meson.project_source_root() / 'tools/samples/library.proto',
)

cel_runner = executable(
  'cel_runner',
  'runner.cpp',
  dependencies: dynmsg_query_dep,
  override_options: ['optimization=0'],
)
if not meson.is_cross_build()
  foreach mode : ['conformance', 'random']
    test('cel_' + mode, find_program('run'), args: [cel_runner, mode], timeout: 600)
  endforeach
endif
