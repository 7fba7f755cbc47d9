# run.py builds it.
executable('engine-time', 'engine_time.cpp', dependencies: dynmsg_static_dep, build_by_default: false)
