test_programs += {
  'message': {
    'sources': files(
      'containers_test.cpp',
      'digest_test.cpp',
      'fields_test.cpp',
      'memory_limit_test.cpp',
    ),
  },
}
