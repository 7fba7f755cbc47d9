library_sources += files(
  'json_forms.cpp',
  'path.cpp',
  'path_edit.cpp',
  'path_plan.cpp',
  'path_syntax.cpp',
  'path_walk.cpp',
  'projection.cpp',
  'projection_parser.cpp',
  'projection_plan.cpp',
  'staged_value.cpp',
  'text_document.cpp',
  'text_header.cpp',
)
