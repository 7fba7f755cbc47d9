#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

#include <dynmsg/fwd.hpp>

#include "runtime/base/hashing.hpp"
#include "runtime/base/short_bytes.hpp"

// What JSON needs for each key that it reads or writes, worked out once for a schema.

namespace dynmsg::detail {

/// Whether a byte is ASCII that a JSON string shows as it is.
[[nodiscard]] constexpr bool is_plain(char byte) noexcept {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/// `"name":`, ready to be written with one fixed-size copy.
struct QuotedKey {
  std::array<char, 31> text{};
  std::uint8_t size = 0;  ///< 0 for a name that is too long, or that needs escapes.

  QuotedKey() = default;
  explicit QuotedKey(std::string_view name) noexcept {
    if (name.size() + 3 > text.size()) return;
    // With a fixed size, the search for escapes compiles to a few vector instructions.
    std::array<char, 32> padded;
    padded.fill(' ');
    std::copy(name.begin(), name.end(), padded.begin());
    std::uint8_t escapes = 0;
    for (const char byte : padded) escapes |= is_plain(byte) ? 0 : 1;
    if (escapes != 0) return;
    text[0] = '"';
    std::copy_n(padded.begin(), text.size() - 1, text.begin() + 1);
    std::copy_n("\":", 2, text.begin() + 1 + name.size());
    size = static_cast<std::uint8_t>(name.size() + 3);
  }
};

/// A hash table from keys to fields that compares a usual key as two words. It owns neither.
class KeyIndex {
 public:
  explicit KeyIndex(std::pmr::memory_resource* memory)
      : slots_(memory), seed_(hash_secret().seed) {}

  /// Empties the index, and makes room for this many keys.
  void reset(std::size_t most_keys) {
    slots_.assign(most_keys == 0 ? 0 : std::bit_ceil(most_keys + most_keys / 2 + 1), {});
  }

  /// Keeps the earlier field if the key is taken. Returns the key's field.
  const FieldDef* add(std::string_view key, const FieldDef* field) {
    std::array<char, 8> padded{};
    if (key.size() < padded.size()) std::copy(key.begin(), key.end(), padded.begin());
    const Ends ends = ends_of(key.size() < 8 ? padded.data() : key.data(), key.size());
    Slot& slot = slots_[position_of(key, ends)];
    if (slot.field == nullptr) slot = {ends, key, field};
    return slot.field;
  }

  /// The 8 bytes from the key's start must be readable, however short it is.
  [[nodiscard]] const FieldDef* find(std::string_view key) const noexcept {
    if (slots_.empty()) return nullptr;
    return slots_[position_of(key, ends_of(key.data(), key.size()))].field;
  }

 private:
  /// The first and last 8 bytes. With its size, they are all of a key of up to 16.
  struct Ends {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
  };
  struct Slot {
    Ends ends;
    std::string_view key;
    const FieldDef* field = nullptr;
  };

  static std::uint64_t word_at(const char* bytes) noexcept { return load<std::uint64_t>(bytes); }
  static Ends ends_of(const char* key, std::size_t size) noexcept {
    if (size >= 8) return {word_at(key), word_at(key + size - 8)};
    return {word_at(key) & ((std::uint64_t{1} << (8 * size)) - 1), 0};
  }

  [[nodiscard]] std::size_t position_of(std::string_view key, Ends ends) const noexcept {
    const std::uint64_t other_seed = std::rotl(seed_, 32) + key.size();
    std::uint64_t hash = fold(ends.head ^ seed_, ends.tail ^ other_seed);
    for (std::size_t at = 8; at + 8 < key.size(); at += 8) {
      hash = fold(word_at(key.data() + at) ^ seed_, hash ^ other_seed);
    }
    for (;; ++hash) {
      const std::size_t at = hash & (slots_.size() - 1);
      const Slot& slot = slots_[at];
      if (slot.field == nullptr) return at;
      if (slot.ends.head == ends.head && slot.ends.tail == ends.tail &&
          slot.key.size() == key.size() && (key.size() <= 16 || slot.key == key)) {
        return at;
      }
    }
  }

  std::pmr::vector<Slot> slots_;
  std::uint64_t seed_;
};

}  // namespace dynmsg::detail
