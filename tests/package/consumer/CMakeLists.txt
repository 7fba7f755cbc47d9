cmake_minimum_required(VERSION 3.16)

# Run once with C and main.c, and once with CXX and main.cpp.
project(consumer LANGUAGES ${LANGUAGE})

find_package(dynmsg 0.1 REQUIRED)
add_executable(with_shared ${SOURCE})
target_link_libraries(with_shared PRIVATE dynmsg::dynmsg)

find_package(dynmsg 0.1 REQUIRED COMPONENTS static)
add_executable(with_static ${SOURCE})
target_link_libraries(with_static PRIVATE dynmsg::static)

if(LANGUAGE STREQUAL C)
  find_package(dynmsg 0.1 REQUIRED COMPONENTS query query_static)
  add_executable(query_with_shared query.c)
  target_link_libraries(query_with_shared PRIVATE dynmsg::query)
  add_executable(query_with_static query.c)
  target_link_libraries(query_with_static PRIVATE dynmsg::query_static)
else()
  find_package(dynmsg 0.1 REQUIRED COMPONENTS remote remote_static)
  add_executable(remote_with_shared remote.cpp)
  target_link_libraries(remote_with_shared PRIVATE dynmsg::remote)
  add_executable(remote_with_static remote.cpp)
  target_link_libraries(remote_with_static PRIVATE dynmsg::remote_static)
endif()

find_package(dynmsg 1.0 QUIET)
if(dynmsg_FOUND)
  message(FATAL_ERROR "dynmsg passed for a later version")
endif()
