# The library dynmsg-remote. It uses only the public interface of the core.
curl_dep = dependency(
  'libcurl',
  version: '>=7.84',
  required: get_option('remote'),
  include_type: 'system',
)
remote_enabled = curl_dep.found()
if not remote_enabled
  subdir_done()
endif

# libcurl is loaded at run time, so only its headers are needed.
remote_deps = [
  curl_dep.partial_dependency(compile_args: true, includes: true),
  dependency('dl'),
  fmt_dep,
  threads_dep,
]
remote_sources = files(
  'curl_library.cpp',
  'endpoint.cpp',
  'grpc_call.cpp',
  'grpc_status.cpp',
  'reflection.cpp',
  'schema_poller.cpp',
  'schema_registry.cpp',
  'transfer.cpp',
)

# A parent project builds the library only if it links it, and installs it only if it asks for it.
remote_installed = not meson.is_subproject() or get_option('remote').enabled()
remote_static_lib = static_library(
  'dynmsg-remote',
  remote_sources,
  dependencies: remote_deps,
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  build_by_default: remote_installed,
  install: remote_installed,
)
remote_shared_lib = shared_library(
  'dynmsg-remote',
  link_whole: remote_static_lib,
  link_with: dynmsg_lib.get_shared_lib(),
  link_args: '-Wl,--version-script=' + exports,
  link_depends: exports,
  install_rpath: '$ORIGIN',
  soversion: soversion,
  build_by_default: remote_installed,
  install: remote_installed,
)

dynmsg_remote_dep = declare_dependency(link_with: remote_shared_lib, dependencies: dynmsg_dep)
dynmsg_remote_static_dep = declare_dependency(
  link_with: remote_static_lib,
  dependencies: dynmsg_static_dep,
)
foreach static : get_option('default_library') == 'static' ? [true, false] : [false, true]
  meson.override_dependency(
    'dynmsg-remote',
    static ? dynmsg_remote_static_dep : dynmsg_remote_dep,
    static: static,
  )
endforeach
