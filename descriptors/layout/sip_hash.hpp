#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace dynmsg::detail {

/// SipHash-1-3 with a 128-bit result, over whole little-endian words. Without the key, nobody can
/// choose inputs that collide.
class SipHash {
 public:
  using Key = std::array<std::uint64_t, 2>;

  explicit SipHash(const Key& key) noexcept
      : v0_(key[0] ^ 0x736f6d6570736575),
        v1_(key[1] ^ 0x646f72616e646f6d ^ 0xee),
        v2_(key[0] ^ 0x6c7967656e657261),
        v3_(key[1] ^ 0x7465646279746573) {}

  void add(std::uint64_t word) noexcept {
    v3_ ^= word;
    round();
    v0_ ^= word;
    size_ += sizeof word;
  }

  /// Ends the hash: nothing may be added afterwards.
  [[nodiscard]] std::array<std::uint64_t, 2> finish() noexcept {
    add(size_ << 56);
    v2_ ^= 0xee;
    const std::uint64_t first = squeeze();
    v1_ ^= 0xdd;
    return {first, squeeze()};
  }

 private:
  void round() noexcept {
    v0_ += v1_;
    v2_ += v3_;
    v1_ = std::rotl(v1_, 13) ^ v0_;
    v3_ = std::rotl(v3_, 16) ^ v2_;
    v0_ = std::rotl(v0_, 32) + v3_;
    v2_ += v1_;
    v1_ = std::rotl(v1_, 17) ^ v2_;
    v3_ = std::rotl(v3_, 21) ^ v0_;
    v2_ = std::rotl(v2_, 32);
  }

  std::uint64_t squeeze() noexcept {
    for (int count = 0; count < 3; ++count) round();
    return v0_ ^ v1_ ^ v2_ ^ v3_;
  }

  std::uint64_t v0_;
  std::uint64_t v1_;
  std::uint64_t v2_;
  std::uint64_t v3_;
  std::uint64_t size_ = 0;
};

}  // namespace dynmsg::detail
