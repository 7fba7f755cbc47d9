protoc = find_program('protoc', required: get_option('tests'))
xxd = find_program('xxd', required: get_option('tests'))
if not protoc.found() or not xxd.found()
  subdir_done()
endif

plugin_example = [
  executable(
    'plugin_host',
    'host.cpp',
    'router.cpp',
    cpp_args: query_enabled ? '-DDYNMSG_HAS_QUERY' : [],
    dependencies: [query_enabled ? dynmsg_query_dep : dynmsg_dep, threads_dep, dependency('dl')],
  ),
]

# The till stays with version 1 of pricing.proto.
foreach name, plugin : {
  'till': {'source': 'till.c', 'schema': 'till.proto', 'version': '1'},
  'pricing_1': {'source': 'pricing.cpp', 'schema': 'pricing.proto', 'version': '1'},
  'pricing_2': {'source': 'pricing.cpp', 'schema': 'pricing.proto', 'version': '2'},
}
  version_folder = meson.current_source_dir() / 'v' + plugin['version']
  descriptor_set = custom_target(
    output: name + '.binpb',
    depend_files: ['till.proto', version_folder / 'pricing.proto'],
    command: [
      protoc,
      ['-I', version_folder, '-I', meson.current_source_dir()],
      ['--include_imports', '-o', '@OUTPUT@', plugin['schema']],
    ],
  )
  descriptor_array = custom_target(
    input: descriptor_set,
    output: name + '_set.c',
    command: [xxd, '-i', '-n', 'descriptor_set', '@INPUT@', '@OUTPUT@'],
  )
  plugin_example += shared_module(
    name,
    plugin['source'],
    descriptor_array,
    name_prefix: '',
    cpp_args: '-DPRICING_VERSION=' + plugin['version'],
    dependencies: dynmsg_dep,
    gnu_symbol_visibility: 'inlineshidden',
    override_options: ['unity=off'],
  )
endforeach
example_programs += plugin_example
