library_sources += files(
  'file_format.cpp',
  'frames.cpp',
  'parse_delimited.cpp',
  'pasted.cpp',
  'record_reader.cpp',
  'record_writer.cpp',
  'token.cpp',
)
