conformance_testee = executable('conformance_testee', 'testee.cpp', dependencies: dynmsg_dep)
