# The script `run` builds it.
if query_enabled
  executable('rules-time', 'rules_time.cpp', dependencies: dynmsg_query_static_dep, build_by_default: false)
endif
