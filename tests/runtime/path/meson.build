test_programs += {
  'path': {'sources': files('path_test.cpp')},
  'projection': {'sources': files('projection_test.cpp'), 'dependencies': peer_dep},
}
