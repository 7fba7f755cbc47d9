catch2_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
if not catch2_dep.found()
  subdir_done()
endif

subdir('support')

test_env = environment({'DYNMSG_SOURCE_DIR': meson.project_source_root()})

# Each folder adds `name: {'sources': ..., 'dependencies': ..., 'depends': ..., 'suite': ...}`.
test_programs = {}

can_fuzz = get_option('b_sanitize') != 'none' and meson.get_compiler('cpp').has_argument(
  '-fsanitize=fuzzer-no-link',
)
# The fuzzer is to be guided by the library's code, not by that which checks it.
unguided_args = can_fuzz ? ['-fno-sanitize=fuzzer-no-link'] : []

subdir('agreement')
subdir('descriptors')
subdir('runtime/message')
subdir('runtime/wire')
subdir('runtime/compare')
subdir('runtime/specialize')
subdir('runtime/json')
subdir('runtime/text')
subdir('runtime/schema')
subdir('runtime/stream')
subdir('runtime/scan')
subdir('runtime/path')
subdir('runtime/diff')
subdir('runtime/compat')
subdir('runtime/inspect')
subdir('runtime/report')
subdir('runtime/arrow')
subdir('runtime/registry')
subdir('runtime/capi')
subdir('runtime/query')
subdir('runtime/rules')
subdir('runtime/remote')
subdir('cases')
subdir('generated')
subdir('package')
subdir('fuzz')
subdir('trust')
subdir('tools')
subdir('docs')

foreach name, program : test_programs
  test(
    name,
    executable(
      name + '_test',
      program['sources'],
      dependencies: [test_support_dep, program.get('dependencies', [])],
      override_options: ['unity=off'],
    ),
    depends: program.get('depends', []),
    env: test_env,
    suite: program.get('suite', []),
    timeout: 600,
  )
endforeach
