library_sources += files(
  'path.cpp',
  'path_edit.cpp',
  'path_plan.cpp',
  'path_syntax.cpp',
  'path_walk.cpp',
  'staged_value.cpp',
)
