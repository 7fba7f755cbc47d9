test_programs += {'c_bridge': {'sources': files('c_bridge_test.cpp')}}
test(
  'c_api',
  executable(
    'c_api_test',
    'c_api_test.c',
    dependencies: dynmsg_dep,
    override_options: ['warning_level=3', 'optimization=0'],
  ),
  args: files('orders.proto'),
)
