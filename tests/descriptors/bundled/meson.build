test_programs += {'bundled': {'sources': files('bundled_test.cpp')}}
