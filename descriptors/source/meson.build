library_sources += files(
  'constants.cpp',
  'parse_field.cpp',
  'parse_file.cpp',
  'parse_types.cpp',
  'parser.cpp',
  'source_info.cpp',
  'tokenizer.cpp',
  'wire_fields.cpp',
)
