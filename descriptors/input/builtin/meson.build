# These files are compiled into the library as source. The installed protobuf supplies those that
# have been the same for years. The others are here, since the installed ones may be too old.
fs = import('fs')
packaged = protobuf_dep.get_variable(pkgconfig: 'includedir')
entries = ''
foreach folder, names : {
  packaged: [
    'any', 'duration', 'empty', 'field_mask', 'source_context', 'struct', 'timestamp', 'wrappers',
  ],
  '.': [
    'api', 'c_sharp_features', 'compiler/plugin', 'cpp_features', 'cpp_file_options', 'cpp_options',
    'descriptor', 'go_features', 'java_features', 'json_enumvalue_options', 'json_options', 'type',
  ],
}
  foreach name : names
    file = 'google/protobuf' / name + '.proto'
    entries += '    {"' + file + '", R"proto(' + fs.read(folder / file) + ')proto"},\n'
  endforeach
endforeach
configure_file(input: 'sources.hpp.in', output: 'sources.hpp', configuration: {'ENTRIES': entries})
