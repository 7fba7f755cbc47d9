library_sources += files(
  'batch.cpp',
  'distinct.cpp',
  'input_sequence.cpp',
  'pipeline.cpp',
  'scan.cpp',
  'tail.cpp',
  'worker_pool.cpp',
)
