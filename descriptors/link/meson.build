library_sources += files(
  'features.cpp',
  'link_field.cpp',
  'linker.cpp',
  'message_rules.cpp',
  'options.cpp',
  'symbols.cpp',
)
