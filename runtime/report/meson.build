subdir('page')

library_sources += files(
  'report.cpp',
)
