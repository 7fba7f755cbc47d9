test_programs += {
  'arrow': {'sources': files('arrow_test.cpp', 'round_trip_test.cpp'), 'dependencies': peer_dep},
}
