cli_sources += files(
  'console.cpp',
  'destination.cpp',
  'distinct_records.cpp',
  'in_place.cpp',
  'input_record.cpp',
  'inputs.cpp',
  'output.cpp',
  'pasted_input.cpp',
  'shares.cpp',
  'text_headers.cpp',
)
