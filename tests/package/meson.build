# The folders `consumer` and `host` are built by .ci/package, outside the checkout.
python = find_program('python3', required: get_option('tests'))
if python.found()
  test(
    'exports',
    python,
    args: ['-B', files('exports_test.py')],
    depends: [dynmsg_lib.get_shared_lib(), dynmsg_lib.get_static_lib()],
    env: {'DYNMSG_BUILD_DIR': meson.project_build_root()},
  )
  if query_enabled
    test(
      'exports_query',
      python,
      args: ['-B', files('exports_test.py')],
      depends: query_shared_lib,
      env: {'DYNMSG_BUILD_DIR': meson.project_build_root(), 'DYNMSG_LIBRARY': 'query'},
    )
  endif
  if remote_enabled
    test(
      'exports_remote',
      python,
      args: ['-B', files('exports_test.py')],
      depends: remote_shared_lib,
      env: {'DYNMSG_BUILD_DIR': meson.project_build_root(), 'DYNMSG_LIBRARY': 'remote'},
    )
  endif
  test(
    'linkage',
    python,
    args: ['-B', files('linkage_test.py')],
    depends: [
      dynmsg_cli,
      dynmsg_lib.get_shared_lib(),
      get_variable('query_shared_lib', []),
      get_variable('generated_classes', []),
    ],
    env: {'DYNMSG_BUILD_DIR': meson.project_build_root()},
  )
  test('layers', python, args: ['-B', files('layers_test.py')])
  test('lifetimes', python, args: ['-B', files('lifetimes_test.py')], suite: 'slow', timeout: 600)
endif
