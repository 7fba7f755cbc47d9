cli11_dep = dependency('CLI11', include_type: 'system')

# The one file that includes CLI11 runs once and takes long to optimize, so it is built apart.
cli_parser = static_library(
  'cli_parser',
  'args/parse_arguments.cpp',
  dependencies: [dynmsg_dep.partial_dependency(includes: true, compile_args: true), cli11_dep],
  override_options: ['optimization=0'],
)

cli_sources = files('commands.cpp', 'context.cpp', 'main.cpp')
cli_args = ['-DDYNMSG_VERSION="@0@"'.format(meson.project_version())]
cli_args += query_enabled ? ['-DDYNMSG_HAS_QUERY'] : []
cli_args += remote_enabled ? ['-DDYNMSG_HAS_REMOTE'] : []
subdir('args')
subdir('commands')
subdir('hints')
subdir('io')

dynmsg_cli = executable(
  'dynmsg',
  cli_sources,
  cpp_args: cli_args,
  dependencies: [
    remote_enabled ? dynmsg_remote_static_dep : [],
    query_enabled ? dynmsg_query_static_dep : dynmsg_static_dep,
    threads_dep,
  ],
  link_with: cli_parser,
  install: true,
)
meson.override_find_program('dynmsg', dynmsg_cli)

subdir('args/shells')
if meson.can_run_host_binaries()
  custom_target(
    output: 'dynmsg.1',
    command: [dynmsg_cli, '--man-page'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
