#include "runtime/base/access.hpp"
#include "runtime/base/short_bytes.hpp"
#include "runtime/compare/normalize.hpp"
#include "runtime/compare/tree_walk.hpp"
#include "runtime/compare/unknown_order.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/wire/floats.hpp"

namespace dynmsg::detail {
namespace {

[[gnu::always_inline]] inline bool same_run(const char* left, const char* right, std::size_t size) {
  if (size <= 16) [[likely]] {
    return static_cast<std::uint16_t>(differing(left, right) << (16 - size)) == 0;
  }
  if (size > 256) return std::memcmp(left, right, size) == 0;
  std::uint32_t different = differing(left + size - 16, right + size - 16);
  for (std::size_t at = 0; at < size - 16; at += 16) different |= differing(left + at, right + at);
  return different == 0;
}

[[gnu::always_inline]] inline bool same_text(const Cell& left, const Cell& right) {
  return left.size == right.size && same_run(left.chars, right.chars, left.size);
}

[[gnu::always_inline]] inline bool same_number(Shape shape, std::uint64_t left,
                                               std::uint64_t right) {
  if (left == right) [[likely]] {
    return true;
  }
  if (shape == Shape::float64) return is_nan(left) && is_nan(right);
  return shape == Shape::float32 && is_nan(static_cast<std::uint32_t>(left)) &&
         is_nan(static_cast<std::uint32_t>(right));
}

[[gnu::noinline]] bool same_but_for_nans(const FieldTable& field, const Cell& left,
                                         const Cell& right) {
  if (!holds_floats(field)) return false;
  for (std::size_t at = 0; at < left.size; ++at) {
    if (canonical_element(field, left, at) != canonical_element(field, right, at)) return false;
  }
  return true;
}

[[gnu::always_inline]] inline bool same_numbers(const FieldTable& field, const Cell& left,
                                                const Cell& right) {
  return left.size == right.size &&
         (same_run(left.chars, right.chars, std::size_t{left.size} * field.width) ||
          same_but_for_nans(field, left, right));
}

[[gnu::noinline]] bool same_texts(const Cell& left, const Cell& right) {
  if (left.size != right.size) return false;
  const Cell* other = right.elements<Cell>().data();
  for (const Cell& text : left.elements<Cell>()) {
    if (!same_text(text, *other++)) return false;
  }
  return true;
}

[[gnu::noinline]] bool same_unknown(const MessageTable& table, const Cell& left,
                                    const Cell& right) {
  return same_text(*left.unknown, *right.unknown) ||
         canonical_unknown(table, left) == canonical_unknown(table, right);
}

/// The entry of `map` with the same key, or null. Equal maps often have the same order, so it looks
/// at `position` first.
[[gnu::always_inline]] inline const Entry* partner_in(const Cell& map, std::size_t position,
                                                      const Cell& key, bool is_text) {
  if (position < map.size) [[likely]] {
    const Entry& entry = map.entries[position];
    if (!entry.is_gap() && (is_text ? same_text(key, entry.key) : key.bits == entry.key.bits))
        [[likely]] {
      return &entry;
    }
  }
  return find_entry(map, key, is_text);
}

/// What is left of two messages, lists of messages or maps.
struct EqualityFrame {
  const void* resume;
  const void* left;  ///< A message, the end of a list, or a map's cell.
  /// The bits of the fields that are left, or the next position, which in a list is from its end.
  std::uint64_t progress;
  const void* right;
  const void* rows;  ///< The fields of the message or of an entry, or the table of an element.

  void keep(const void* ours, const void* theirs, const void* described_by,
            std::uint64_t state) noexcept {
    left = ours;
    progress = state;
    right = theirs;
    rows = described_by;
  }
};

// Starts on `left` and `right`, which are messages of `table`.
#define DYNMSG_ENTER_BOTH()                    \
  fields = table->fields;                      \
  bits = presence(left)[0];                    \
  if (bits != presence(right)[0]) [[unlikely]] \
    return false;                              \
  if (table->word_count > 1) [[unlikely]]      \
    goto wide;                                 \
  DYNMSG_NEXT_FIELD()

// Keeps the rest of the messages for later.
#define DYNMSG_LEAVE_BOTH()               \
  if (bits != 0) {                        \
    DYNMSG_PUSH(rest_of_message);         \
    top->keep(left, right, fields, bits); \
  }

/// Walks two trees side by side.
template <bool Quick>
[[gnu::noinline]] bool equal_trees(const Source& root, const Message* const other_root) {
  // In the order of `Shape`.
  static const ShapeHandlers labels{&&number,  &&number,  &&number,  &&number,   &&number,
                                    &&number,  &&text,    &&message, &&message,  &&message,
                                    &&numbers, &&numbers, &&texts,   &&messages, &&messages,
                                    &&map,     &&unknown};
  const void* const* const handlers = in_register(labels);
  WalkStack<EqualityFrame, Quick> stack;
  EqualityFrame* top = stack.bottom();
  top->resume = &&done;
  const MessageTable* table = root.type->table;
  const Message* left = root.data;
  const Message* right = other_root;
  const FieldTable* fields = nullptr;
  std::uint64_t bits = 0;
  const FieldTable* field = nullptr;
  const auto cell = [&](const Message* message) -> const Cell& {
    return cell_at(message, field->offset);
  };
  DYNMSG_ENTER_BOTH();

number:
  if (!same_number(field->shape, cell(left).bits, cell(right).bits)) [[unlikely]]
    return false;
  DYNMSG_NEXT_FIELD();
text:
  if (!same_text(cell(left), cell(right))) [[unlikely]]
    return false;
  DYNMSG_NEXT_FIELD();
numbers:
  if (!same_numbers(*field, cell(left), cell(right))) [[unlikely]]
    return false;
  DYNMSG_NEXT_FIELD();
texts:
  if (!same_texts(cell(left), cell(right))) [[unlikely]]
    return false;
  DYNMSG_NEXT_FIELD();
unknown:
  if (!same_unknown(*field->child, cell(left), cell(right))) return false;
  DYNMSG_NEXT_FIELD();

message:
  DYNMSG_LEAVE_BOTH();
  table = field->child;
  left = cell(left).message;
  right = cell(right).message;
  DYNMSG_ENTER_BOTH();
wide:
  for (std::uint32_t word = 1; word < table->word_count; ++word) {
    if (presence(left)[word] != presence(right)[word]) return false;
    DYNMSG_PUSH(rest_of_message);
    top->keep(left, right, fields + word_bits * word, presence(left)[word]);
  }
  DYNMSG_NEXT_FIELD();
rest_of_message:
  left = static_cast<const Message*>(top->left);
  right = static_cast<const Message*>(top->right);
  fields = static_cast<const FieldTable*>(top->rows);
  bits = (top--)->progress;
  DYNMSG_NEXT_FIELD();

messages : {
  DYNMSG_LEAVE_BOTH();
  const std::span ours = cell(left).template elements<const Message*>();
  const std::span theirs = cell(right).template elements<const Message*>();
  if (ours.size() != theirs.size()) [[unlikely]]
    return false;
  table = field->child;
  left = ours[0];
  right = theirs[0];
  if (ours.size() > 1) {
    DYNMSG_PUSH(next_element);
    top->keep(ours.data() + ours.size(), theirs.data() + ours.size(), table, 1 - ours.size());
  }
}
  DYNMSG_ENTER_BOTH();
next_element:
  table = static_cast<const MessageTable*>(top->rows);
  left = static_cast<const Message* const*>(top->left)[static_cast<std::ptrdiff_t>(top->progress)];
  right =
      static_cast<const Message* const*>(top->right)[static_cast<std::ptrdiff_t>(top->progress)];
  if (++top->progress == 0) --top;
  DYNMSG_ENTER_BOTH();

map:
  if (entry_count(cell(left)) != entry_count(cell(right))) return false;
  DYNMSG_LEAVE_BOTH();
  DYNMSG_PUSH(next_entry);
  top->keep(&cell(left), &cell(right), field->child->fields, 0);
next_entry:
  while (top->progress != static_cast<const Cell*>(top->left)->size) {
    const std::size_t position = top->progress++;
    const Entry& ours = static_cast<const Cell*>(top->left)->entries[position];
    if (ours.is_gap()) continue;
    fields = static_cast<const FieldTable*>(top->rows);
    const Entry* const theirs = partner_in(*static_cast<const Cell*>(top->right), position,
                                           ours.key, fields[0].shape == Shape::text);
    if (theirs == nullptr) return false;
    const Shape shape = fields[1].shape;
    if (shape == Shape::message) {
      table = fields[1].child;
      left = ours.value.message;
      right = theirs->value.message;
      DYNMSG_ENTER_BOTH();
    }
    const bool same = shape == Shape::text
                          ? same_text(ours.value, theirs->value)
                          : same_number(shape, ours.value.bits, theirs->value.bits);
    if (!same) return false;
  }
  goto*(--top)->resume;

give_up:
  if constexpr (Quick) return equal_trees<false>(root, other_root);
done:
  return true;
}

#undef DYNMSG_LEAVE_BOTH
#undef DYNMSG_ENTER_BOTH

[[gnu::noinline]] bool equal_with(const Source& left, Source right, const CompareOptions& options) {
  if (!same_type(*left.type, *right.type)) return false;
  if (!any_set(options)) return equal_trees<true>(left, right.data);
  return normalized(Access::make<MessageView>(left), options) ==
         normalized(Access::make<MessageView>(right), options);
}

}  // namespace

bool MessageReads::equals(MessageArg other, const CompareOptions& options) const {
  const Source right = Access::source(other);
  if (source_.type != right.type || any_set(options)) return equal_with(source_, right, options);
  return equal_trees<true>(source_, right.data);
}

}  // namespace dynmsg::detail
