test_programs += {
  'trust': {'sources': files('allocation_test.cpp', 'edits_test.cpp', 'findings_test.cpp')},
}

python = find_program('python3', required: get_option('tests'))
if python.found()
  test(
    'limits',
    python,
    args: ['-B', files('limits_test.py')],
    depends: dynmsg_cli,
    env: {
      'DYNMSG_PROGRAM': dynmsg_cli.full_path(),
      'DYNMSG_OPTIMIZATION': get_option('optimization'),
      'DYNMSG_SANITIZERS': get_option('b_sanitize'),
      'PYTHONPATH': meson.project_source_root() / 'tests/tools',
    },
    suite: 'slow',
    timeout: 600,
  )
endif

test_programs += {
  'typed_cursor': {'sources': files('typed_cursor_test.cpp'), 'dependencies': peer_dep},
}
