# Part of the library dynmsg-query.
rules_sources = files(
  'addresses.cpp',
  'c_rules.cpp',
  'compiler.cpp',
  'expressions.cpp',
  'functions.cpp',
  'number_checks.cpp',
  'option_reader.cpp',
  'pattern.cpp',
  'size_checks.cpp',
  'text_checks.cpp',
  'validator.cpp',
)
