#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace dynmsg::detail {

/// Random for each process, so that input cannot be chosen to collide.
struct HashSecret {
  std::uint64_t seed;
  std::uint64_t multiplier;  ///< Odd, like the rest.
  std::uint64_t step;
};

[[nodiscard]] HashSecret make_hash_secret() noexcept;

[[nodiscard]] inline const HashSecret& hash_secret() noexcept {
  static const HashSecret secret = make_hash_secret();
  return secret;
}

/// Both halves of the full product, so that every bit of either factor reaches every bit.
[[nodiscard]] inline std::uint64_t fold(std::uint64_t left, std::uint64_t right) noexcept {
  const __uint128_t product = static_cast<__uint128_t>(left) * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// XXH3-64.
[[nodiscard]] std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) noexcept;

}  // namespace dynmsg::detail
