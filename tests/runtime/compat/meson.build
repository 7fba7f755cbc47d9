test_programs += {'compat': {'sources': files('compat_test.cpp', 'random_versions.cpp')}}
