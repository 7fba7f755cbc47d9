library_sources += files(
  'c_diff.cpp',
  'c_errors.cpp',
  'c_fields.cpp',
  'c_formats.cpp',
  'c_handles.cpp',
  'c_message.cpp',
  'c_numbers.cpp',
  'c_paths.cpp',
  'c_schema.cpp',
  'c_streams.cpp',
)
