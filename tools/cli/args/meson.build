cli_sources += files(
  'arguments.cpp',
  'completion.cpp',
  'help.cpp',
  'manual.cpp',
  'options.cpp',
)
