library_sources += files(
  'check.cpp',
  'explain.cpp',
  'guess.cpp',
  'likeness.cpp',
  'sketch.cpp',
  'stats.cpp',
  'type_fit.cpp',
  'wire_match.cpp',
)
