library_sources += files(
  'folder_files.cpp',
  'folder_follower.cpp',
  'json_names.cpp',
  'plugin_history.cpp',
  'registry.cpp',
)
