test_programs += {'path': {'sources': files('path_test.cpp')}}
