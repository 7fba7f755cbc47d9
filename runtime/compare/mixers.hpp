#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/hashing.hpp"
#include "runtime/base/short_bytes.hpp"

// Two ways to add values to the state of a keyed hash. A value is scrambled with a secret key on
// its own, so that only one short step of each addition waits for the one before.

namespace dynmsg::detail {

/// Random for each process.
struct MixerKeys {
  using Key = std::array<std::uint64_t, 2>;

  /// For runs of up to 32 bytes, by their size.
  alignas(16) std::array<Key, 33> sized;
  Key number;
  Key first;  ///< These two are for the halves of 32 bytes.
  Key second;
  Key state;
  /// The bytes that belong to a run of up to 16, by its size.
  std::array<Key, 17> masks;
  bool has_aes;
};

/// By 128-bit products.
struct ProductMixer {
  using State = std::uint64_t;
  using Key = MixerKeys::Key;

  static State scrambled(std::uint64_t bits, const Key& key) noexcept {
    return fold(bits ^ key[0], key[1]);
  }
  static State scrambled(const char* block, const Key& key) noexcept {
    return fold(load<std::uint64_t>(block) ^ key[0], load<std::uint64_t>(block + 8) ^ key[1]);
  }
  static State scrambled(const char* block, const Key& mask, const Key& key) noexcept {
    return fold((load<std::uint64_t>(block) & mask[0]) ^ key[0],
                (load<std::uint64_t>(block + 8) & mask[1]) ^ key[1]);
  }
  static State chained(State state, State next) noexcept {
    return fold(state, 0x9e3779b97f4a7c15) + next;
  }
  static State finished(State state, const Key& key) noexcept { return scrambled(state, key); }
  static std::uint64_t low_bits(State state) noexcept { return state; }
};

#if defined(DYNMSG_SSE2) && defined(__x86_64__)
#define DYNMSG_AES 1

/// By rounds of AES, which takes half the instructions. For two inputs to collide, a difference
/// must pass at least six S-boxes whose inputs are secret in just the right way.
struct AesMixer {
  using State = std::uint64_t __attribute__((vector_size(16), may_alias));
  using Key = MixerKeys::Key;

  static State scrambled(std::uint64_t bits, const Key& key) noexcept {
    return chained(State{bits, 0} ^ aligned(key), aligned(key));
  }
  static State scrambled(const char* block, const Key& key) noexcept {
    return chained(load<State>(block) ^ aligned(key), aligned(key));
  }
  static State scrambled(const char* block, const Key& mask, const Key& key) noexcept {
    return chained((load<State>(block) & aligned(mask)) ^ aligned(key), aligned(key));
  }
  // Not the intrinsic, for which every caller would have to be compiled for AES.
  static State chained(State state, const State& next) noexcept {
    asm volatile("aesenc %1, %0" : "+x"(state) : "xm"(next));
    return state;
  }
  static State finished(State state, const Key& key) noexcept {
    return chained(chained(chained(state, aligned(key)), aligned(key)), aligned(key));
  }
  static std::uint64_t low_bits(State state) noexcept { return state[0]; }

 private:
  static const State& aligned(const Key& key) noexcept {
    return *reinterpret_cast<const State*>(key.data());
  }
};
#endif

}  // namespace dynmsg::detail
