subdir('page')

library_sources += files(
  'page_data.cpp',
  'report.cpp',
)
