test_programs += {
  'wire': {
    'sources': files('bytes_test.cpp', 'number_lists_test.cpp', 'wire_test.cpp'),
    'dependencies': peer_dep,
  },
}
