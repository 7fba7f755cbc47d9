python = find_program('python3', required: get_option('tests'))
if python.found()
  test(
    'docs',
    python,
    args: ['-B', files('run_examples.py'), '--build', meson.project_build_root()],
    depends: [
      dynmsg_cli,
      dynmsg_lib.get_shared_lib(),
      get_variable('query_shared_lib', []),
      get_variable('example_programs', []),
    ],
    suite: 'slow',
    timeout: 600,
  )
  test(
    'docs_runner',
    python,
    args: ['-B', files('run_examples_test.py')],
    depends: dynmsg_lib.get_shared_lib(),
    env: {'DYNMSG_BUILD_DIR': meson.project_build_root()},
    suite: 'slow',
    timeout: 600,
  )
  test('docs_chart', python, args: ['-B', files('chart_test.py')])
endif
