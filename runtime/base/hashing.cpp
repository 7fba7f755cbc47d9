#include "runtime/base/hashing.hpp"

#include <random>

#include <xxhash.h>

#include "runtime/base/name_index.hpp"

namespace dynmsg::detail {

HashSecret make_hash_secret() noexcept {
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> any;
  constexpr std::uint64_t odd_and_large = (std::uint64_t{1} << 63) | 1;
  const auto odd = [&] { return any(device) | odd_and_large; };
  return {any(device), odd(), odd()};
}

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_name(std::string_view name) noexcept {
  return hash_bytes(name, hash_secret().seed);
}

}  // namespace dynmsg::detail
