library_sources += files(
  'any.cpp',
  'diagnose.cpp',
  'input.cpp',
  'merge_bytes.cpp',
  'number_lists.cpp',
  'output.cpp',
  'parse.cpp',
  'parser.cpp',
  'rare_fields.cpp',
  'reader.cpp',
  'serialize.cpp',
  'typed_cursor.cpp',
)
