test_programs += {
  'message': {
    'sources': files(
      'chrono_test.cpp',
      'containers_test.cpp',
      'descriptions_test.cpp',
      'digest_test.cpp',
      'fields_test.cpp',
      'memory_limit_test.cpp',
    ),
  },
}
