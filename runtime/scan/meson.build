library_sources += files(
  'batch.cpp',
  'distinct.cpp',
  'input_sequence.cpp',
  'pipeline.cpp',
  'scan.cpp',
  'worker_pool.cpp',
)
