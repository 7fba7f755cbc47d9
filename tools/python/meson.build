# pip builds this folder, with the options in pyproject.toml.

if not query_enabled
  error('the Python package needs dynmsg-query, and so RE2')
endif

python = import('python').find_installation(pure: false)

# nanobind comes as source, in a Python package.
nanobind = run_command(
  python,
  '-c',
  'import nanobind; print(nanobind.__path__[0], end="")',
  check: true,
).stdout()
nanobind_dep = declare_dependency(
  compile_args: [
    '-isystem' + nanobind / 'include',
    '-isystem' + nanobind / 'ext/robin_map/include',
    '-fno-strict-aliasing',
  ],
  dependencies: python.dependency().as_system(),
)
nanobind_lib = static_library(
  'nanobind',
  nanobind / 'src/nb_combined.cpp',
  dependencies: nanobind_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=1', 'warning_level=0', 'werror=false'],
)

# It holds its own copy of the library, whose symbols no other module of the process sees.
python_module = python.extension_module(
  '_core',
  'binding/arguments.cpp',
  'binding/capsules.cpp',
  'binding/carried.cpp',
  'binding/containers.cpp',
  'binding/elements.cpp',
  'binding/files.cpp',
  'binding/formats.cpp',
  'binding/inspection.cpp',
  'binding/messages.cpp',
  'binding/module.cpp',
  'binding/node.cpp',
  'binding/paths.cpp',
  'binding/queries.cpp',
  'binding/rules.cpp',
  'binding/schemas.cpp',
  'binding/streams.cpp',
  'binding/tables.cpp',
  'binding/values.cpp',
  dependencies: [dynmsg_query_static_dep, nanobind_dep],
  link_args: meson.get_compiler('cpp').get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  link_with: nanobind_lib,
  # The time goes to the library and to Python, so more would only slow the build.
  override_options: ['optimization=1'],
  install: true,
  install_tag: 'python-package',
  subdir: 'dynmsg',
)
alias_target('python-package', python_module)

python.install_sources(
  'dynmsg/__init__.py',
  'dynmsg/_core.pyi',
  'dynmsg/arrow.py',
  'dynmsg/carried.py',
  'dynmsg/comparison.py',
  'dynmsg/compat.py',
  'dynmsg/containers.py',
  'dynmsg/errors.py',
  'dynmsg/examples.py',
  'dynmsg/files.py',
  'dynmsg/generated.py',
  'dynmsg/inspection.py',
  'dynmsg/pickling.py',
  'dynmsg/py.typed',
  'dynmsg/raw.py',
  'dynmsg/records.py',
  'dynmsg/registry.py',
  'dynmsg/rules.py',
  'dynmsg/schemas.py',
  'dynmsg/spark.py',
  'dynmsg/times.py',
  install_tag: 'python-package',
  subdir: 'dynmsg',
)
python.install_sources('pyspark_dynmsg.py', install_tag: 'python-package')

# The library looks for these as far from itself as the data folder is from libdir, which
# pyproject.toml sets to suit.
install_subdir(
  meson.project_source_root() / 'descriptors/bundled',
  exclude_files: 'meson.build',
  install_dir: python.get_install_dir() / 'dynmsg/schemas',
  install_tag: 'python-package',
  strip_directory: true,
)
install_subdir(
  meson.project_source_root() / 'descriptors/frozen/tensorflow-2.8',
  install_dir: python.get_install_dir() / 'dynmsg',
  install_tag: 'python-package',
)
