library_sources += files(
  'builtin_files.cpp',
  'file_selection.cpp',
  'import_order.cpp',
  'input_file.cpp',
  'read_file.cpp',
  'set_text.cpp',
  'source_tree.cpp',
)
