#pragma once

#include <string>

/// Sets the name of a serialized `shop.Order` to "coffee". Throws if an argument is faulty.
extern "C" void rename_order(const std::string& descriptor_set, std::string& order);
