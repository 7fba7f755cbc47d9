install_subdir('../include/dynmsg', install_dir: get_option('includedir'))

# A C compiler does not link these by itself, and the static library needs them.
uses_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') != ''
cpp_runtime = [uses_libcxx ? '-lc++' : '-lstdc++', '-lm']

import('pkgconfig').generate(
  dynmsg_lib,
  description: 'Protocol Buffers whose types are known only at run time',
  requires: 'fmt',
  libraries_private: cpp_runtime,
)

if query_enabled and query_installed
  import('pkgconfig').generate(
    name: 'dynmsg-query',
    description: 'CEL expressions over the messages of dynmsg',
    libraries: ['-L${libdir}', '-ldynmsg-query'],
    requires: 'dynmsg',
    requires_private: 're2',
  )
endif

if remote_enabled and remote_installed
  import('pkgconfig').generate(
    name: 'dynmsg-remote',
    description: 'gRPC and schema registries for dynmsg',
    libraries: ['-L${libdir}', '-ldynmsg-remote'],
    requires: 'dynmsg',
  )
endif

# Written by hand, since Meson's own module for this needs CMake to be installed.
foreach name : ['dynmsgConfig.cmake', 'dynmsgConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'SOVERSION': soversion,
      'POINTER_SIZE': cpp.sizeof('void*'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'dynmsg',
  )
endforeach
