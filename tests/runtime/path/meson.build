test_programs += {
  'path': {
    'sources': files(
      'field_mask_test.cpp',
      'path_test.cpp',
      'projection_test.cpp',
      'redact_test.cpp',
      'text_document_test.cpp',
      'visit_test.cpp',
    ),
    'dependencies': peer_dep,
  },
}
