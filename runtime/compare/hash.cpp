#include <atomic>
#include <cstring>

#include "runtime/base/access.hpp"
#include "runtime/compare/hash_state.hpp"
#include "runtime/compare/normalize.hpp"
#include "runtime/compare/tree_walk.hpp"
#include "runtime/compare/unknown_order.hpp"

namespace dynmsg::detail {
namespace {

[[gnu::noinline]] MixerKeys make_mixer_keys() noexcept {
  char count = 0;
  const auto random = [&] {
    ++count;
    return hash_bytes({&count, 1}, hash_secret().seed);
  };
  MixerKeys keys{};
  for (MixerKeys::Key& key : keys.sized) key = {random(), random()};
  for (MixerKeys::Key* key :
       {&keys.structure, &keys.number, &keys.first, &keys.second, &keys.state}) {
    *key = {random(), random()};
  }
  for (std::size_t size = 0; size < keys.masks.size(); ++size) {
    std::memset(keys.masks[size].data(), 0xff, size);
  }
#ifdef DYNMSG_AES
  __builtin_cpu_init();  // A static initializer may be the first to hash.
  keys.has_aes = __builtin_cpu_supports("aes");
#endif
  return keys;
}

/// What is left of a message, a list of messages or a map.
template <class Mixer>
struct HashFrame {
  const void* resume;
  union {
    std::uint64_t bits;
    const std::byte* end;
  };
  union {
    const Message* data;
    const std::byte* next;
  };
  union {
    const FieldTable* fields;
    const MessageTable* table;
  };
  typename Mixer::State at_map;
};

// Starts on `data`, which is a message of `table`.
#define DYNMSG_ENTER()                    \
  fields = table->fields;                 \
  bits = presence(data)[0];               \
  hash.structure(keys, bits);             \
  if (table->word_count > 1) [[unlikely]] \
    goto wide;                            \
  DYNMSG_NEXT_FIELD()

// Keeps the rest of the message for later.
#define DYNMSG_LEAVE()            \
  if (bits != 0) {                \
    DYNMSG_PUSH(rest_of_message); \
    top->bits = bits;             \
    top->data = data;             \
    top->fields = fields;         \
  }

/// Adds each presence word, size and value of a tree to one state, in an order that tells them
/// apart. Each entry of a map has a state of its own, which starts from that at the map. The hash
/// is the sum of all finished states, so the order of entries drops out.
///
/// The `Quick` walk calls nothing, since no vector register outlasts a call. It leaves unknown
/// fields and deep trees, which equal messages have alike, to the other walk and mixer.
template <class Mixer, bool Quick>
[[gnu::noinline]] std::uint64_t hash_tree(const MixerKeys& keys, const Source& root) {
  // In the order of `Shape`.
  static const ShapeHandlers labels{&&number,  &&number,  &&number,  &&number,   &&float32,
                                    &&float64, &&text,    &&message, &&message,  &&message,
                                    &&numbers, &&numbers, &&texts,   &&messages, &&messages,
                                    &&map,     &&unknown};
  const void* const* const handlers = in_register(labels);
  WalkStack<HashFrame<Mixer>, Quick> stack;
  HashFrame<Mixer>* top = stack.bottom();
  top->resume = &&done;
  HashState<Mixer> hash{};
  typename Mixer::State sum{};
  const MessageTable* table = root.type->table;
  const Message* data = root.data;
  const FieldTable* fields = nullptr;
  std::uint64_t bits = 0;
  const FieldTable* field = nullptr;
  const Cell* cell = nullptr;
  DYNMSG_ENTER();

number:
  hash.number(keys, cell_at(data, field->offset).bits);
  DYNMSG_NEXT_FIELD();
float32:
  hash.scalar(keys, Shape::float32, cell_at(data, field->offset));
  DYNMSG_NEXT_FIELD();
float64:
  hash.scalar(keys, Shape::float64, cell_at(data, field->offset));
  DYNMSG_NEXT_FIELD();
text:
  hash.scalar(keys, Shape::text, cell_at(data, field->offset));
  DYNMSG_NEXT_FIELD();
numbers:
  hash.numbers(keys, *field, cell_at(data, field->offset));
  DYNMSG_NEXT_FIELD();
texts:
  cell = &cell_at(data, field->offset);
  hash.structure(keys, cell->size);
  for (const Cell& text : cell->elements<Cell>()) hash.bytes(keys, text.chars, text.size);
  DYNMSG_NEXT_FIELD();
unknown:
  if constexpr (Quick) goto give_up;
  hash.number(keys, hash_bytes(canonical_unknown(*field->child, cell_at(data, field->offset)),
                               keys.state[0]));
  DYNMSG_NEXT_FIELD();

message:
  DYNMSG_LEAVE();
  table = field->child;
  data = cell_at(data, field->offset).message;
  DYNMSG_ENTER();
wide:
  for (std::uint32_t word = 1; word < table->word_count; ++word) {
    hash.structure(keys, presence(data)[word]);
    DYNMSG_PUSH(rest_of_message);
    top->bits = presence(data)[word];
    top->data = data;
    top->fields = fields + word_bits * word;
  }
  DYNMSG_NEXT_FIELD();
rest_of_message:
  bits = top->bits;
  data = top->data;
  fields = top->fields;
  --top;
  DYNMSG_NEXT_FIELD();

messages:
  cell = &cell_at(data, field->offset);
  DYNMSG_LEAVE();
  hash.structure(keys, cell->size);
  table = field->child;
  data = cell->elements<Message*>()[0];
  if (cell->size > 1) {
    DYNMSG_PUSH(next_element);
    top->next = cell->items + sizeof(Message*);
    top->end = cell->items + sizeof(Message*) * cell->size;
    top->table = table;
  }
  DYNMSG_ENTER();
next_element:
  table = top->table;
  data = *reinterpret_cast<const Message* const*>(top->next);
  if (top->next += sizeof(Message*); top->next == top->end) --top;
  DYNMSG_ENTER();

map:
  cell = &cell_at(data, field->offset);
  DYNMSG_LEAVE();
  DYNMSG_PUSH(next_entry);
  top->next = cell->items;
  top->end = cell->items + sizeof(Entry) * cell->size;
  top->fields = field->child->fields;
  top->at_map = hash.joined();
next_entry:
  while (top->next != top->end) {
    const auto& entry = *reinterpret_cast<const Entry*>(top->next);
    top->next += sizeof(Entry);
    if (entry.is_gap()) continue;
    sum += Mixer::finished(hash.joined(), keys.state);
    hash = {top->at_map};
    hash.scalar(keys, top->fields[0].shape, entry.key);
    if (top->fields[1].shape == Shape::message) {
      table = top->fields[1].child;
      data = entry.value.message;
      DYNMSG_ENTER();
    }
    hash.scalar(keys, top->fields[1].shape, entry.value);
  }
  sum += Mixer::finished(hash.joined(), keys.state);
  hash = {Mixer::finished(top->at_map, keys.first)};
  goto*(--top)->resume;

give_up:
  if constexpr (Quick) return hash_tree<ProductMixer, false>(keys, root);
done:
  return Mixer::low_bits(sum + Mixer::finished(hash.joined(), keys.state));
}

#undef DYNMSG_LEAVE
#undef DYNMSG_ENTER

[[gnu::always_inline]] inline std::size_t hash_of(const MixerKeys& keys, const Source& source) {
#ifdef DYNMSG_AES
  if (keys.has_aes) [[likely]]
    return hash_tree<AesMixer, true>(keys, source);
#endif
  return hash_tree<ProductMixer, false>(keys, source);
}

/// Set by the first call, so that the others need no frame for the making of the keys.
std::atomic<const MixerKeys*> made_keys{nullptr};

[[gnu::noinline]] std::size_t hash_with(const MessageReads& message,
                                        const CompareOptions& options) {
  if (any_set(options)) return normalized(message, options).hash();
  static const MixerKeys keys = make_mixer_keys();
  made_keys.store(&keys, std::memory_order_release);
  return message.hash();
}

}  // namespace

std::size_t MessageReads::hash(const CompareOptions& options) const {
  const MixerKeys* const keys = made_keys.load(std::memory_order_acquire);
  if (keys == nullptr || any_set(options)) [[unlikely]]
    return hash_with(*this, options);
  return hash_of(*keys, source_);
}

}  // namespace dynmsg::detail
