cli_sources += files(
  'console.cpp',
  'distinct_records.cpp',
  'input_record.cpp',
  'inputs.cpp',
  'json_writer.cpp',
  'output.cpp',
  'pasted_input.cpp',
  'shares.cpp',
)
