cli_sources += files(
  'console.cpp',
  'distinct_records.cpp',
  'input_record.cpp',
  'inputs.cpp',
  'output.cpp',
  'pasted_input.cpp',
  'shares.cpp',
)
