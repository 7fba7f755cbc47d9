test_programs += {
  'stream': {'sources': files('range_test.cpp', 'reader_test.cpp', 'writer_test.cpp')},
}
