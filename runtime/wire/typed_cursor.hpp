#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/definitions.hpp"
#include "runtime/wire/reader.hpp"

// Walking wire format beside a type. This is the one place, the parser aside, that knows which
// field takes which bytes, what is a fault, and what the path to a value is.

namespace dynmsg::detail {

/// Why the parser keeps a field as unknown.
enum class Mismatch : std::uint8_t { none, number, wire_type, closed_enum };

/// A field on the wire, as far as it can be read, and what the parser makes of it.
struct TypedField : WireField {
  /// Set if the field has no proper end. It then runs to the end of the message around it.
  std::optional<Error> damage{};
  /// Whether it has its value, or for a group or length-delimited value, the start of it.
  bool readable = true;
  const FieldDef* def = nullptr;       ///< Null if it is unknown.
  const FieldDef* declared = nullptr;  ///< The field of this number, even if it is unknown.
  Mismatch mismatch = Mismatch::none;
  bool packed = false;
  std::size_t count = 1;  ///< Values that `def` takes.
  /// Numbers of a packed run that a closed enum lacks, which become unknown fields.
  std::size_t missed = 0;
  std::size_t missed_bytes = 0;
  std::optional<WireField> item_message{};  ///< If it is a MessageSet item of the extension `def`.

  /// Whether the damage is that the input ends here.
  [[nodiscard]] bool is_cut() const { return damage && damage->code() == ErrorCode::truncated; }
  /// The part that holds the value.
  [[nodiscard]] const WireField& content() const { return item_message ? *item_message : *this; }
  /// Whether it is one piece of a submessage, which merges with any others.
  [[nodiscard]] bool merges() const {
    return def != nullptr && def->message != nullptr && def->cardinality == Cardinality::single;
  }
};

/// Where a message stands in the input.
struct Nesting {
  std::size_t depth = 0;
  std::size_t max_depth = depth_ceiling;
  /// False inside a value of sound length: what runs past its end is malformed, not truncated.
  bool may_be_cut = true;

  [[nodiscard]] Nesting inside(const TypedField& field) const {
    return {depth + 1, max_depth, field.is_cut()};
  }
};

/// Reads the fields of one message in order. The first that is damaged is the last.
class TypedCursor {
 public:
  /// With a null type every field is unknown. Offsets count from `base` at the first byte.
  TypedCursor(const MessageDef* type, std::string_view bytes, std::size_t base = 0,
              const Nesting& nesting = {}) noexcept
      : type_(type), reader_(bytes, base), nesting_(nesting) {}

  [[nodiscard]] const MessageDef* type() const noexcept { return type_; }
  [[nodiscard]] const Nesting& nesting() const noexcept { return nesting_; }
  [[nodiscard]] bool done() const noexcept { return reader_.done(); }
  [[nodiscard]] TypedField next();

  /// The cursor over the submessage, group or map entry that a known field holds.
  [[nodiscard]] TypedCursor enter(const TypedField& field) const {
    const WireField& content = field.content();
    return {field.def->message, content.bytes, content.value_offset, nesting_.inside(field)};
  }

  /// Why the parser refuses a readable field's value, leaving aside its `damage` and the fields of
  /// a known message in it. `list_size` is the size of a packed field's list after it. The error's
  /// path is what to append to the field's.
  [[nodiscard]] std::optional<Error> value_fault(const TypedField& field,
                                                 std::size_t list_size = 0) const;

 private:
  void read(TypedField& field);
  void match(TypedField& field) const;
  [[nodiscard]] bool misses_closed_enum(const TypedField& field) const;

  const MessageDef* type_;
  WireReader reader_;
  Nesting nesting_;
};

/// What the pieces of one message have held so far, which decides the paths of further fields.
class PathState {
 public:
  /// Counts a known field in, and appends its steps to `path`. A map's entry, key and value share
  /// one path. Returns the state of the message that it holds, if any, valid until the next call.
  PathState* add(const TypedField& field, std::string& path);
  /// Of the list that a packed field adds to; 0 for any other field.
  [[nodiscard]] std::size_t list_size(const TypedField& field) const;

 private:
  struct Slot {
    const FieldDef* member = nullptr;
    std::size_t size = 0;
    std::unique_ptr<PathState> child;
  };
  std::map<const FieldDef*, Slot> slots_;  // The members of a oneof share that of the first.
};

/// A fault of the field at `path`, placed there.
[[nodiscard]] Error at_path(const Error& fault, std::string_view path);

/// The last such field among those that can be read, as the parser would keep it.
[[nodiscard]] std::optional<WireField> last_field(std::string_view bytes, std::int32_t number,
                                                  WireType wire_type);

/// Appends the key of a map's entry to a path, unless damage may hide it.
void add_entry_step(std::string& path, const FieldDef& map, const TypedField& entry);

/// Calls `visit(raw)` for each number of a packed run. Returns how many bytes they fill.
template <class Visit>
std::size_t for_each_packed(std::string_view run, WireType wire_type, Visit&& visit) {
  std::size_t done = 0;
  std::uint64_t raw = 0;
  if (wire_type == WireType::varint) {
    for (std::size_t at = 0; at < run.size() && at - done < 10; ++at) {
      const auto byte = static_cast<unsigned char>(run[at]);
      raw |= std::uint64_t{byte & 0x7fU} << (7 * (at - done));
      if (byte >= 0x80) continue;
      visit(raw);
      raw = 0;
      done = at + 1;
    }
    return done;
  }
  const std::size_t width = wire_type == WireType::fixed32 ? 4 : 8;
  for (; run.size() - done >= width; done += width) {
    run.copy(reinterpret_cast<char*>(&raw), width, done);
    visit(raw);
  }
  return done;
}

}  // namespace dynmsg::detail
