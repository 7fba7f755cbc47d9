// A program that links only its own protobuf, and has a plugin edit a message.
//
// usage: loader PLUGIN local|global

#include <dlfcn.h>

#include <iostream>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.pb.h>
#include <orders.pb.h>

#include "plugin.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int scope = std::string_view(argv[2]) == "global" ? RTLD_GLOBAL : RTLD_LOCAL;
  void* plugin = dlopen(argv[1], RTLD_NOW | scope);
  void* symbol = plugin != nullptr ? dlsym(plugin, "rename_order") : nullptr;
  if (symbol == nullptr) {
    std::cerr << "error: " << dlerror() << '\n';
    return 2;
  }

  google::protobuf::FileDescriptorSet set;
  shop::Order::descriptor()->file()->CopyTo(set.add_file());
  shop::Order order;
  order.set_name("tea");
  order.set_item_count(-3);

  std::string bytes = order.SerializeAsString();
  reinterpret_cast<decltype(&rename_order)>(symbol)(set.SerializeAsString(), bytes);
  if (dlclose(plugin) != 0 || !order.ParseFromString(bytes)) return 1;

  std::cout << GOOGLE_PROTOBUF_VERSION << ' ' << order.name() << ' ' << order.item_count() << '\n';
  return 0;
}
