#include "runtime/message/map_storage.hpp"

#include "runtime/base/hashing.hpp"
#include "runtime/message/key_order.hpp"

namespace dynmsg::detail {
namespace {

/// A large map's index: twice as many slots as entries, each 0 or an entry's position plus one.
std::span<std::uint32_t> index_of(const Cell& map) noexcept {
  return {reinterpret_cast<std::uint32_t*>(map.entries + map.capacity),
          std::size_t{2} * map.capacity};
}

std::size_t home_of(const Cell& key, bool is_text) noexcept {
  const HashSecret& secret = hash_secret();
  if (is_text) return hash_bytes(key.text(), secret.seed);
  return fold(fold(key.bits ^ secret.seed, secret.multiplier), secret.step);
}

/// The first slot on the key's way that is free, or whose entry `stops` accepts.
template <class Stops>
std::uint32_t& probe(const Cell& map, const Cell& key, bool is_text, Stops stops) noexcept {
  const std::span<std::uint32_t> index = index_of(map);
  for (std::size_t at = home_of(key, is_text);; ++at) {
    std::uint32_t& slot = index[at & (index.size() - 1)];
    if (slot == 0 || stops(map.entries[slot - 1])) return slot;
  }
}

Entry& push_entry(Cell& map, const Cell& key, bool is_text) noexcept {
  if (is_large(map)) {
    // Taking over a gap's slot keeps the way short for a key that comes and goes.
    probe(map, key, is_text, [](const Entry& entry) { return entry.is_gap(); }) = map.size + 1;
  } else {
    header_of(map).tags[map.size] = key_tag(key, is_text);
  }
  Entry& entry = map.entries[map.size++];
  entry.key = key;
  return entry;
}

/// Moves the map to a block without gaps that has room for more.
void rebuild(Arena& arena, Cell& map, bool is_text) {
  const std::size_t count = entry_count(map);
  const std::size_t capacity =
      count < 8 ? 8 : std::max<std::size_t>(32, std::bit_ceil(count + count / 2));
  if (capacity > UINT32_MAX / 2) throw std::bad_alloc();
  Cell moved{{.items = arena.acquire(map_block_size(capacity)) + sizeof(MapHeader)},
             0,
             static_cast<std::uint32_t>(capacity)};
  if (is_large(moved)) {
    header_of(moved).large = {0, 0};
    std::fill_n(index_of(moved).data(), index_of(moved).size(), 0);
  }
  if (!is_large(moved) && !is_large(map)) {
    std::memcpy(&header_of(moved), &header_of(map), sizeof(MapHeader) + count * sizeof(Entry));
    moved.size = map.size;
  } else {
    for (const Entry& entry : map.elements<Entry>()) {
      if (!entry.is_gap()) push_entry(moved, entry.key, is_text).value = entry.value;
    }
  }
  release_map_block(arena, map);
  map = moved;
}

}  // namespace

Entry* find_entry(const Cell& map, const Cell& key, bool is_text) noexcept {
  if (map.size == 0) return nullptr;
  if (!is_large(map)) return find_in_small(map, key, is_text, key_tag(key, is_text));
  const std::uint32_t slot = probe(map, key, is_text, [&](const Entry& entry) {
    return !entry.is_gap() && same_key(entry.key, key, is_text);
  });
  return slot == 0 ? nullptr : map.entries + slot - 1;
}

Entry& add_entry(Arena& arena, Cell& map, const Cell& key, bool is_text) {
  if (map.size == map.capacity) rebuild(arena, map, is_text);
  return push_entry(map, key, is_text);
}

void remove_entry(Arena& arena, Cell& map, Entry& entry, bool is_text) noexcept {
  MapHeader& header = header_of(map);
  if (!is_large(map)) {
    char* tag = header.tags.data() + (&entry - map.entries);
    std::copy(tag + 1, header.tags.data() + map.size, tag);
    std::copy(&entry + 1, map.entries + map.size, &entry);
    --map.size;
    return;
  }
  entry.key.capacity = Entry::gap_mark;
  ++header.large.gaps;
  std::uint32_t& first = header.large.first_live;
  while (first < map.size && map.entries[first].is_gap()) ++first;
  if (header.large.gaps <= map.size / 2) return;
  try {
    rebuild(arena, map, is_text);
  } catch (const std::bad_alloc&) {
    return;  // The gaps stay, which costs only time.
  }
}

std::size_t sort_by_key(const Cell& map, FieldKind key_kind, OrderedEntry* out) {
  const bool is_text = info(key_kind).is_text();
  const bool is_signed = info(key_kind).value_kind == ValueKind::signed_integer;
  std::size_t count = 0;
  for (const Entry& entry : map.elements<Entry>()) {
    if (entry.is_gap()) continue;
    const Cell& key = entry.key;
    const std::uint64_t rank =
        is_text ? __builtin_bswap64(load_short(key.chars, std::min(key.size, 8U)).low)
                : key.bits ^ (is_signed ? std::uint64_t{1} << 63 : 0);
    out[count++] = {rank, &entry};
  }
  std::sort(out, out + count, [&](OrderedEntry left, OrderedEntry right) {
    if (left.rank != right.rank) return left.rank < right.rank;
    return is_text && left.entry->key.text() < right.entry->key.text();
  });
  return count;
}

}  // namespace dynmsg::detail
