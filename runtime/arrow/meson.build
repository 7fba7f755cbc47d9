library_sources += files(
  'append.cpp',
  'columns.cpp',
  'export.cpp',
  'rows.cpp',
  'scan_rows.cpp',
  'stream.cpp',
)
