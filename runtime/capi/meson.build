library_sources += files(
  'c_fields.cpp',
  'c_handles.cpp',
  'c_message.cpp',
  'c_schema.cpp',
)
