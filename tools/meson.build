subdir('cli')
subdir('examples')
subdir('dev/conformance')
subdir('dev/bench')
