library_sources += files(
  'field_names.cpp',
  'literals.cpp',
  'new_parts.cpp',
  'parse.cpp',
  'patcher.cpp',
  'print.cpp',
  'print_unknown.cpp',
  'read_values.cpp',
  'rewrite.cpp',
  'scanner.cpp',
  'syntax.cpp',
)
