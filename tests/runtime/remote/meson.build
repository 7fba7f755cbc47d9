if not remote_enabled
  subdir_done()
endif

test_programs += {
  'schema_poller': {
    'sources': files('schema_poller_test.cpp'),
    'dependencies': dynmsg_remote_static_dep,
    'suite': 'threads',
  },
}

python = find_program('python3', required: get_option('tests'))
if not python.found() or meson.is_cross_build()
  subdir_done()
endif

remote_example = executable(
  'remote_example',
  '../../package/consumer/remote.cpp',
  dependencies: dynmsg_remote_dep,
  override_options: ['optimization=0'],
)
foreach name : ['grpc', 'grpc_faults', 'schema_registry']
  test(
    name,
    python,
    args: ['-B', files(name + '_test.py')],
    depends: [dynmsg_cli, remote_example],
    env: {
      'DYNMSG_PROGRAM': dynmsg_cli.full_path(),
      'DYNMSG_EXAMPLE': remote_example.full_path(),
      'PYTHONPATH': ':'.join(
        [meson.project_source_root() / 'tests/tools', meson.project_source_root() / 'tests/docs'],
      ),
    },
    suite: name == 'grpc' ? 'threads' : [],
    timeout: 600,
  )
endforeach
