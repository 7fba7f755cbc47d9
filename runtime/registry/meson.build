library_sources += files(
  'folder_files.cpp',
  'folder_follower.cpp',
  'registry.cpp',
)
