library_sources += files(
  'batch.cpp',
  'confluent.cpp',
  'distinct.cpp',
  'input_sequence.cpp',
  'pipeline.cpp',
  'record_types.cpp',
  'scan.cpp',
  'stored_schema.cpp',
  'tail.cpp',
  'worker_pool.cpp',
)
