# One Python file for each area of the command line; cli_case.py is what they share.
cli_tests = [
  'bundled',
  'check',
  'compat',
  'compile',
  'completion',
  'convert',
  'cores',
  'describe',
  'diff',
  'explain',
  'examples',
  'formats',
  'frame',
  'kafka',
  'manual',
  'mcap',
  'paths',
  'plugin_host',
  'real_examples',
  'real_onnx',
  'real_streams',
  'real_tensorflow',
  'redact',
  'released',
  'safe_output',
  'show',
  'specialized',
  'stats',
  'text_edit',
]
cli_tests += query_enabled ? ['rules', 'select'] : []

python = find_program('python3', required: get_option('tests'))
if python.found()
  foreach name : cli_tests
    test(
      'cli_' + name,
      python,
      args: ['-B', files(name + '_test.py')],
      depends: [dynmsg_cli, example_programs],
      env: {'DYNMSG_PROGRAM': dynmsg_cli.full_path()},
      suite: name in ['cores', 'plugin_host', 'rules', 'select'] ? 'threads' : [],
      timeout: 600,
    )
  endforeach
  foreach name, browser : {'cli_report': 'chromium', 'cli_report_firefox': 'firefox'}
    test(
      name,
      python,
      args: ['-B', '-m', 'unittest', 'report_test', 'report_search_test', 'report_narrow_test'],
      workdir: meson.current_source_dir(),
      depends: dynmsg_cli,
      env: {'DYNMSG_PROGRAM': dynmsg_cli.full_path(), 'DYNMSG_BROWSER': browser},
      suite: 'slow',
      timeout: 600,
    )
  endforeach
endif

if python.found() and is_variable('generated_library')
  test(
    'cli_program',
    python,
    args: ['-B', files('program_test.py')],
    depends: [dynmsg_cli, generated_library],
    env: {
      'DYNMSG_PROGRAM': dynmsg_cli.full_path(),
      'DYNMSG_GENERATED_PROGRAM': generated_library.full_path(),
    },
    timeout: 600,
  )
endif

# A sanitizer brings an allocator of its own.
has_glibc = meson.get_compiler('cpp').has_function('__libc_malloc')
if python.found() and has_glibc and get_option('b_sanitize') == 'none'
  allocation_counter = shared_module('allocation_counter', 'allocation_counter.cpp')
  test(
    'cli_allocations',
    python,
    args: ['-B', files('allocations_test.py')],
    depends: [dynmsg_cli, allocation_counter],
    env: {
      'DYNMSG_PROGRAM': dynmsg_cli.full_path(),
      'DYNMSG_ALLOCATION_COUNTER': allocation_counter.full_path(),
    },
    timeout: 600,
  )
endif
