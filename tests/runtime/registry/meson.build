test_programs += {'registry': {'sources': files('registry_test.cpp'), 'suite': 'threads'}}
test_programs += {'reload': {'sources': files('reload_test.cpp'), 'suite': 'threads'}}
