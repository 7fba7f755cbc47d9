test_programs += {'c_bridge': {'sources': files('c_bridge_test.cpp')}}
foreach name, args : {
  'c_api': [],
  'c_formats': [files('labelled.proto'), meson.project_version()],
  'c_paths': [],
  'c_streams': [files('../../../tools/samples/loans.mcap')],
}
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      dependencies: dynmsg_dep,
      override_options: ['warning_level=3', 'optimization=0', 'unity=off'],
    ),
    args: [files('orders.proto'), args],
  )
endforeach
