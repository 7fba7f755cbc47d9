test_programs += {'schema': {'sources': files('describe_test.cpp', 'load_test.cpp')}}
