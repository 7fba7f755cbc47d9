executable('follow_folder', 'follow_folder.cpp', dependencies: dynmsg_dep)

if not get_option('benchmark')
  subdir_done()
endif

# Meson's release build leaves assertions on, and the peers' headers are full of them.
peers_lib = static_library(
  'bench_peers',
  'extra_workloads.cpp',
  'protobuf_engine.cpp',
  'reference.cpp',
  'schema_load.cpp',
  'upb_engine.cpp',
  'workload.cpp',
  cpp_args: '-DNDEBUG',
  dependencies: [
    fmt_dep,
    protobuf_dep,
    xxhash_dep,
    dependency('upb', include_type: 'system'),
    dependency('zlib'),
  ],
  include_directories: [private_include, public_include],
)

executable(
  'dynmsg-bench',
  'bulk.cpp',
  'contest.cpp',
  'dynmsg_engine.cpp',
  'main.cpp',
  'projection.cpp',
  'report.cpp',
  'scaling.cpp',
  'trial.cpp',
  dependencies: [dynmsg_dep, dependency('dl'), threads_dep],
  include_directories: private_include,
  link_with: peers_lib,
)
