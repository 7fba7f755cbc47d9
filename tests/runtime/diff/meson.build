test_programs += {'diff': {'sources': files('diff_test.cpp')}}
