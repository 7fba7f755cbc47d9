test_programs += {
  'scan': {'sources': files('distinct_test.cpp', 'scan_test.cpp'), 'suite': 'threads'},
}
