test_programs += {
  'descriptors': {
    'sources': files('descriptor_set_test.cpp', 'source_test.cpp'),
    'dependencies': protobuf_dep,
  },
}
subdir('bundled')
