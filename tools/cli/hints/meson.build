cli_sources += files(
  'advice.cpp',
  'wrong_type.cpp',
)
