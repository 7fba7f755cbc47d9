subdir('source')
subdir('input')
subdir('link')
subdir('layout')
subdir('bundled')

library_sources += files('compile.cpp')
