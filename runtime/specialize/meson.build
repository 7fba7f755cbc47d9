machine_code = get_option('machine_code').require(
  host_machine.cpu_family() == 'x86_64' and get_option('vector_code'),
  error_message: 'machine code needs x86-64 and the option vector_code',
)

if cpp.has_header('xbyak/xbyak.h', required: machine_code)
  library_sources += files(
    'code_pages.cpp',
    'encoder_calls.cpp',
    'encoder_compiler.cpp',
    'encoder_fields.cpp',
    'encoder_values.cpp',
    'machine_code.cpp',
    'parser_calls.cpp',
    'parser_compiler.cpp',
    'parser_fields.cpp',
    'parser_values.cpp',
    'skipper.cpp',
  )
else
  library_sources += files('no_machine_code.cpp')
endif
