test_programs += {'report': {'sources': files('report_test.cpp')}}
