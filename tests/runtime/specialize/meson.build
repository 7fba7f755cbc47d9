test_programs += {
  'specialize': {'sources': files('specialize_test.cpp'), 'dependencies': peer_dep},
}
