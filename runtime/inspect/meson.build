library_sources += files(
  'check.cpp',
  'explain.cpp',
  'guess.cpp',
  'inference.cpp',
  'record_checker.cpp',
  'sketch.cpp',
  'stats.cpp',
  'type_fit.cpp',
)
