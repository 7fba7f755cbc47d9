# Generated code works only with the protobuf that its protoc came with.
protoc = find_program(
  protobuf_dep.get_variable(pkgconfig: 'prefix', default_value: '/usr') / 'bin' / 'protoc',
  'protoc',
  required: get_option('tests'),
)
if not protoc.found()
  subdir_done()
endif

classes = custom_target(
  input: '../runtime/capi/orders.proto',
  output: ['orders.pb.cc', 'orders.pb.h'],
  command: [protoc, '-I', '@CURRENT_SOURCE_DIR@/../runtime/capi', '--cpp_out=@OUTDIR@', '@PLAINNAME@'],
)
generated_classes = static_library(
  'generated_classes',
  classes,
  dependencies: protobuf_dep,
  override_options: ['optimization=0', 'warning_level=0'],
)
classes_dep = declare_dependency(
  link_whole: generated_classes,
  sources: classes[1],
  include_directories: include_directories('.', is_system: true),
  dependencies: protobuf_dep,
)

# For the tests of `-s PROGRAM`.
generated_library = shared_library(
  'generated_classes',
  dependencies: classes_dep,
  override_options: ['b_lundef=false'],
)

test_programs += {
  'generated': {'sources': files('generated_test.cpp'), 'dependencies': classes_dep},
}
