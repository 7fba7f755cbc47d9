library_sources += files(
  'source_parser.cpp',
)
