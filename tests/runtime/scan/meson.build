test_programs += {
  'scan': {
    'sources': files('carried_test.cpp', 'distinct_test.cpp', 'scan_test.cpp'),
    'suite': 'threads',
  },
}
