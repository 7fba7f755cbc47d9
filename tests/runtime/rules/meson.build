if not query_enabled or meson.is_cross_build()
  subdir_done()
endif

foreach name, program : {
  'rules_c': executable(
    'c_rules_test',
    'c_rules_test.c',
    dependencies: dynmsg_query_dep,
    override_options: ['warning_level=3', 'optimization=0'],
  ),
  'rules_random': executable(
    'rules_runner',
    'runner.cpp',
    dependencies: [dynmsg_query_dep, threads_dep],
    override_options: ['optimization=0'],
  ),
}
  test(
    name,
    find_program('run'),
    # The whole sample would take minutes under a sanitizer.
    args: [dynmsg_cli, program, name.substring(6), get_option('b_sanitize') == 'none' ? [] : '150'],
    timeout: 600,
  )
endforeach
