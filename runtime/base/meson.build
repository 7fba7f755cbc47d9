library_sources += files(
  'arena.cpp',
  'definitions.cpp',
  'diagnostics.cpp',
  'error.cpp',
  'hashing.cpp',
  'ref_count.cpp',
  'schema_memory.cpp',
  'text_input.cpp',
  'utf8.cpp',
  'wording.cpp',
)
