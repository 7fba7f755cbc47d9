library_sources += files('no_machine_code.cpp')
