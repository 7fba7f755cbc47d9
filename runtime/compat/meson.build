library_sources += files(
  'compat.cpp',
  'compat_records.cpp',
  'compat_rules.cpp',
  'oneof_rules.cpp',
  'removed_types.cpp',
  'reservation_warnings.cpp',
  'reservations.cpp',
)
