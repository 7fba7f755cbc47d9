library_sources += files(
  'alignment.cpp',
  'common_subsequence.cpp',
  'diff.cpp',
  'diff_rules.cpp',
  'differ.cpp',
  'set_alignment.cpp',
)
