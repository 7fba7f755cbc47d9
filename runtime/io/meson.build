library_deps += [dependency('zlib'), dependency('libzstd'), dependency('libisal')]

library_sources += files(
  'byte_sink.cpp',
  'byte_source.cpp',
  'compress.cpp',
  'decompress.cpp',
  'file_metadata.cpp',
)
