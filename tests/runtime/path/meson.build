test_programs += {
  'path': {
    'sources': files('path_test.cpp', 'projection_test.cpp', 'text_document_test.cpp'),
    'dependencies': peer_dep,
  },
}
