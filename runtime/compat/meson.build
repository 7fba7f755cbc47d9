library_sources += files(
  'compat.cpp',
  'compat_records.cpp',
  'compat_rules.cpp',
  'reservations.cpp',
)
