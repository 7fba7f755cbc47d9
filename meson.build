project(
  'dynmsg',
  ['cpp', 'c'],
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
    'pkgconfig.relocatable=true',
  ],
)

# Of all three libraries. It goes up when the C++ ABI breaks; see tests/package/abi_test.py.
soversion = 1

cpp = meson.get_compiler('cpp')

# g++ notes that passing over-aligned structs changed in version 4.6, which cannot concern C++20.
add_project_arguments(cpp.get_supported_arguments('-Wno-psabi'), language: 'cpp')

# When it optimizes, g++ 12 sees overflows that are not there, in fmt 9 and in `"text" + string`.
if (
  cpp.get_id() == 'gcc'
  and cpp.version().version_compare('<13')
  and get_option('optimization') in ['2', '3']
)
  add_project_arguments('-Wno-stringop-overflow', '-Wno-restrict', language: 'cpp')
endif

# In a unity build g++ takes each source for a header, where file-local types would be a fault.
if get_option('unity') != 'off'
  add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
endif

fmt_dep = dependency('fmt')
# The library takes only the well-known types' source from it. Tests link it, as their oracle.
protobuf_dep = dependency('protobuf', include_type: 'system')
simdjson_dep = dependency('simdjson', version: '>=3.0.1', include_type: 'system')
# Fingerprints and tokens are stored, and XXH3 gave other values before this version.
xxhash_dep = dependency('libxxhash', version: '>=0.8.0')
threads_dep = dependency('threads')

public_include = include_directories('include')
private_include = include_directories('.')

# Each folder adds to these.
library_sources = []
library_deps = [fmt_dep, simdjson_dep, xxhash_dep, threads_dep]
library_args = get_option('vector_code') ? [] : ['-DDYNMSG_PORTABLE']

subdir('descriptors')
subdir('runtime')

exports = meson.current_source_dir() / 'package' / 'exports.map'

# Meson 1.0 looks for one object too many if the sources of both_libraries fill their last batch.
unity_size = get_option('unity_size')
last_batch_is_full = library_sources.length() % unity_size == 0

# The two libraries are linked from the same objects.
dynmsg_lib = both_libraries(
  'dynmsg',
  library_sources,
  cpp_args: library_args,
  dependencies: library_deps,
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + exports,
  link_depends: exports,
  override_options: last_batch_is_full ? ['unity_size=@0@'.format(unity_size + 1)] : [],
  soversion: soversion,
  install: true,
)

dynmsg_dep = declare_dependency(
  link_with: dynmsg_lib.get_shared_lib(),
  include_directories: public_include,
  dependencies: fmt_dep,
)
dynmsg_static_dep = declare_dependency(
  link_with: dynmsg_lib.get_static_lib(),
  include_directories: public_include,
  dependencies: fmt_dep,
)

# A parent project that does not say `static` gets the first of these.
foreach static : get_option('default_library') == 'static' ? [true, false] : [false, true]
  meson.override_dependency('dynmsg', static ? dynmsg_static_dep : dynmsg_dep, static: static)
endforeach

subdir('runtime/rules')
subdir('runtime/query')
subdir('runtime/remote')
subdir('package')

# A parent project gets only the libraries, unless it asks for more.
tools = get_option('tools').disable_auto_if(meson.is_subproject() and not get_option('tests').enabled())
tests = get_option('tests').disable_auto_if(meson.is_subproject())
if tools.allowed()
  subdir('tools')
endif
if tests.require(tools.allowed(), error_message: 'the tests need the tools').allowed()
  subdir('tests')
endif
if get_option('python')
  subdir('tools/python')
  if tools.allowed()
    subdir('package/python')
  endif
endif
