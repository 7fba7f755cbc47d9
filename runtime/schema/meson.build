# Where to look for the bundled schemas. Only the distances between the installed folders matter,
# so a prefix can be moved.
prefix = get_option('prefix')
folders = configuration_data()
folders.set_quoted('DYNMSG_INSTALLED_SCHEMAS', prefix / get_option('datadir') / 'dynmsg' / 'schemas')
folders.set_quoted('DYNMSG_LIBRARY_FOLDER', prefix / get_option('libdir'))
folders.set_quoted('DYNMSG_PROGRAM_FOLDER', prefix / get_option('bindir'))
folders.set_quoted('DYNMSG_BUILD_FOLDER', meson.global_build_root())
folders.set_quoted('DYNMSG_SOURCE_SCHEMAS', meson.project_source_root() / 'descriptors' / 'bundled')
configure_file(output: 'folders.hpp', configuration: folders)

library_deps += dependency('dl')
library_sources += files(
  'builder.cpp',
  'specialized.cpp',
  'bundled.cpp',
  'describe.cpp',
  'option_messages.cpp',
  'program_descriptors.cpp',
  'reserved.cpp',
  'schema.cpp',
  'schema_files.cpp',
  'short_names.cpp',
  'source_printer.cpp',
  'source_spelling.cpp',
  'text_sets.cpp',
)
