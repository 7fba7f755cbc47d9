if not can_fuzz or not query_enabled
  subdir_done()
endif

executable(
  'dynmsg-fuzz',
  'carried.cpp',
  'laws.cpp',
  'main.cpp',
  'messages.cpp',
  'queries.cpp',
  'schemas.cpp',
  'streams.cpp',
  cpp_args: unguided_args,
  override_options: ['unity=off'],
  link_args: '-fsanitize=fuzzer',
  dependencies: [test_compile_dep, peer_dep, dynmsg_query_static_dep],
)
