library_sources += files(
  'path.cpp',
  'path_edit.cpp',
  'path_plan.cpp',
  'path_syntax.cpp',
  'path_walk.cpp',
  'projection.cpp',
  'projection_parser.cpp',
  'projection_plan.cpp',
  'staged_value.cpp',
)
