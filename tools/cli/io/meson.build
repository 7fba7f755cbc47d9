cli_sources += files(
  'carried_types.cpp',
  'console.cpp',
  'destination.cpp',
  'expressions.cpp',
  'in_place.cpp',
  'input_record.cpp',
  'inputs.cpp',
  'jobs.cpp',
  'no_network.cpp',
  'output.cpp',
  'pasted_input.cpp',
  'redaction.cpp',
  'rule_checks.cpp',
  'schema_input.cpp',
  'text_headers.cpp',
)
if remote_enabled
  cli_sources += files('network.cpp')
endif
