cli_sources += files(
  'check.cpp',
  'compat.cpp',
  'compile.cpp',
  'convert.cpp',
  'describe.cpp',
  'describe_log.cpp',
  'diff.cpp',
  'explain.cpp',
  'get.cpp',
  'guess.cpp',
  'hash.cpp',
  'report.cpp',
  'set.cpp',
  'show.cpp',
  'stats.cpp',
  'uniq.cpp',
)
if query_enabled
  cli_sources += files('select.cpp')
endif
if remote_enabled
  cli_sources += files('call.cpp')
endif
