library_sources += files(
  'derive.cpp',
  'digest.cpp',
  'well_known.cpp',
)
