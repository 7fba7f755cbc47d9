# The library dynmsg-query. It uses only the public interface of the core.
re2_dep = dependency('re2', required: get_option('query'), include_type: 'system')
query_enabled = re2_dep.found()
if not query_enabled
  subdir_done()
endif

query_sources = files(
  'c_query.cpp',
  'eval/access.cpp',
  'eval/calls.cpp',
  'eval/loops.cpp',
  'eval/operators.cpp',
  'functions/arithmetic.cpp',
  'functions/calendar.cpp',
  'functions/conversions.cpp',
  'functions/format.cpp',
  'functions/regex.cpp',
  'functions/strings.cpp',
  'functions/time_zone.cpp',
  'plan/macros.cpp',
  'plan/names.cpp',
  'plan/overloads.cpp',
  'plan/planner.cpp',
  'plan/references.cpp',
  'query.cpp',
  'records/filter.cpp',
  'records/rows.cpp',
  'records/table_layout.cpp',
  'syntax/lexer.cpp',
  'syntax/parser.cpp',
  'value/compare.cpp',
  'value/frame.cpp',
  'value/maps.cpp',
  'value/messages.cpp',
  'value/print.cpp',
  'value/storage.cpp',
  'value/text.cpp',
  'value/time.cpp',
  'value/type.cpp',
  'value/value.cpp',
)

# A parent project builds the library only if it links it, and installs it only if it asks for it.
query_installed = not meson.is_subproject() or get_option('query').enabled()
query_static_lib = static_library(
  'dynmsg-query',
  query_sources,
  rules_sources,
  dependencies: [fmt_dep, re2_dep],
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  build_by_default: query_installed,
  install: query_installed,
)
query_shared_lib = shared_library(
  'dynmsg-query',
  link_whole: query_static_lib,
  link_with: dynmsg_lib.get_shared_lib(),
  link_args: '-Wl,--version-script=' + exports,
  link_depends: exports,
  install_rpath: '$ORIGIN',
  soversion: soversion,
  build_by_default: query_installed,
  install: query_installed,
)

dynmsg_query_dep = declare_dependency(link_with: query_shared_lib, dependencies: dynmsg_dep)
dynmsg_query_static_dep = declare_dependency(
  link_with: query_static_lib,
  dependencies: dynmsg_static_dep,
)
foreach static : get_option('default_library') == 'static' ? [true, false] : [false, true]
  meson.override_dependency(
    'dynmsg-query',
    static ? dynmsg_query_static_dep : dynmsg_query_dep,
    static: static,
  )
endforeach
