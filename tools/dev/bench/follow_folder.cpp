// Loads a folder of plugins, and looks ten times more while nothing changes. For growth.py.

#include <chrono>
#include <cstdio>

#include <fmt/format.h>

#include <dynmsg/registry.hpp>

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: follow_folder FOLDER\n");
    return 2;
  }
  bool loaded = false;
  bool failed = false;
  const auto on_event = [&](const dynmsg::FolderEvent& event) {
    (event.error ? failed : loaded) = true;
    if (event.error) fmt::print(stderr, "{}\n", event.error->to_string());
  };
  const dynmsg::Registry registry;
  dynmsg::FolderFollower follower(registry, argv[1],
                                  {.interval = std::chrono::milliseconds(0), .on_event = on_event});
  for (int look = 0; look < 10; ++look) follower.refresh();
  return loaded && !failed ? 0 : 1;
}
