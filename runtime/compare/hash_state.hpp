#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/hashing.hpp"
#include "runtime/base/short_bytes.hpp"
#include "runtime/wire/floats.hpp"

// The state of a keyed hash, and two ways to mix values into it. Each value is scrambled with a
// secret key on its own, so that only one short step waits for the value before.

namespace dynmsg::detail {

/// Random for each process.
struct MixerKeys {
  using Key = std::array<std::uint64_t, 2>;

  /// For runs of up to 32 bytes, by their size.
  alignas(16) std::array<Key, 33> sized;
  Key structure;  ///< Not the next, or numbers that repeat the presence words would cancel them.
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

/// By rounds of AES, which takes half the instructions. Differences between two inputs can
/// cancel only after they have passed six S-boxes, whose inputs are secret.
struct AesMixer {
  using State = std::uint64_t __attribute__((vector_size(16)));
  using Key = MixerKeys::Key;

  static State scrambled(std::uint64_t bits, const Key& key) noexcept {
    return round(State{bits, 0} ^ aligned(key));
  }
  static State scrambled(const char* block, const Key& key) noexcept {
    return round(load<State>(block) ^ aligned(key));
  }
  static State scrambled(const char* block, const Key& mask, const Key& key) noexcept {
    return round((load<State>(block) & aligned(mask)) ^ aligned(key));
  }
  // Not the intrinsic, for which every caller would have to be compiled for AES.
  static State chained(State state, State next) noexcept {
#ifdef __AVX__
    asm volatile("vaesenc %1, %0, %0" : "+x"(state) : "x"(next));
#else
    asm volatile("aesenc %1, %0" : "+x"(state) : "x"(next));
#endif
    return state;
  }
  static State finished(State state, const Key& key) noexcept {
    return chained(chained(state, aligned(key)), aligned(key));
  }
  static std::uint64_t low_bits(State state) noexcept { return state[0]; }

 private:
  static State round(State block) noexcept { return chained(block, State{}); }
  static State aligned(const Key& key) noexcept {
    return reinterpret_cast<State>(_mm_load_si128(reinterpret_cast<const __m128i*>(key.data())));
  }
};
#endif

/// Three chains, which the processor works on side by side. The first says what is in the others.
template <class Mixer>
struct HashState {
  using State = typename Mixer::State;
  State structure_chain{};
  State number_chain{};
  State byte_chain{};

  [[nodiscard, gnu::always_inline]] State joined() const noexcept {
    return Mixer::chained(Mixer::chained(structure_chain, number_chain), byte_chain);
  }

  [[gnu::always_inline]] static void add(State& chain, State scrambled) noexcept {
    chain = Mixer::chained(chain, scrambled);
  }

  /// A presence word, or the size of a list.
  [[gnu::always_inline]] void structure(const MixerKeys& keys, std::uint64_t bits) noexcept {
    add(structure_chain, Mixer::scrambled(bits, keys.structure));
  }

  [[gnu::always_inline]] void number(const MixerKeys& keys, std::uint64_t bits) noexcept {
    add(number_chain, Mixer::scrambled(bits, keys.number));
  }

  /// Bytes of the arena.
  [[gnu::always_inline]] void bytes(const MixerKeys& keys, const char* data,
                                    std::size_t size) noexcept {
    if (size <= 16) [[likely]] {
      add(byte_chain, Mixer::scrambled(data, keys.masks[size], keys.sized[size]));
      return;
    }
    if (size <= 32) return halves(keys, data, data + size - 16, keys.sized[size]);
    add(byte_chain, Mixer::scrambled(size, keys.number));
    const char* const last = data + size - 32;
    do {
      halves(keys, data, data + 16, keys.first);
    } while ((data += 32) < last);
    halves(keys, last, last + 16, keys.first);
  }

  [[gnu::always_inline]] void halves(const MixerKeys& keys, const char* first, const char* second,
                                     const MixerKeys::Key& key) noexcept {
    add(byte_chain,
        Mixer::chained(Mixer::scrambled(first, key), Mixer::scrambled(second, keys.second)));
  }

  [[gnu::always_inline]] void scalar(const MixerKeys& keys, Shape shape,
                                     const Cell& cell) noexcept {
    if (shape == Shape::text) return bytes(keys, cell.chars, cell.size);
    std::uint64_t bits = cell.bits;
    if (shape == Shape::float32) bits = canonical_float(static_cast<std::uint32_t>(bits));
    if (shape == Shape::float64) bits = canonical_float(bits);
    number(keys, bits);
  }

  [[gnu::always_inline]] void numbers(const MixerKeys& keys, const FieldTable& field,
                                      const Cell& list) noexcept {
    if (!holds_floats(field) || !has_nan(field, list)) [[likely]] {
      return bytes(keys, list.chars, std::size_t{list.size} * field.width);
    }
    add(byte_chain, Mixer::scrambled(~std::uint64_t{list.size}, keys.number));
    for (std::size_t at = 0; at < list.size; ++at) number(keys, canonical_element(field, list, at));
  }
};

}  // namespace dynmsg::detail
