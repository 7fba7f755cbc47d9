subdir('source')
subdir('input')
subdir('link')
subdir('layout')
subdir('bundled')
subdir('frozen')

library_sources += files('compile.cpp')
