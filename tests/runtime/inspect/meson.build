test_programs += {
  'explain': {
    'sources': files('check_test.cpp', 'explain_test.cpp', 'guess_test.cpp', 'stats_test.cpp'),
  },
  'guess_data': {'sources': files('guess_data_test.cpp')},
}
