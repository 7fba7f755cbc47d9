subdir('builtin')

library_sources += files(
  'builtin_files.cpp',
  'confluent_files.cpp',
  'descriptor_writer.cpp',
  'file_selection.cpp',
  'import_order.cpp',
  'input_file.cpp',
  'parallel.cpp',
  'read_file.cpp',
  'repair_imports.cpp',
  'set_reader.cpp',
  'set_text.cpp',
  'site.cpp',
  'source_tree.cpp',
)
