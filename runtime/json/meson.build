library_sources += files(
  'base64.cpp',
  'numbers.cpp',
  'print.cpp',
  'print_well_known.cpp',
  'quoting.cpp',
  'read.cpp',
  'read_scalar.cpp',
  'read_well_known.cpp',
  'time_text.cpp',
  'tokens.cpp',
  'path_builder.cpp',
  'writer.cpp',
)
