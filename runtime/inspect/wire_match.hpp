#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/definitions.hpp"
#include "runtime/wire/diagnose.hpp"
#include "runtime/wire/reader.hpp"

// Holding wire records against a type without parsing them, for input that may be damaged.

namespace dynmsg::detail {

/// A record as far as it can be read.
struct Salvage {
  /// If it is damaged, this runs to the end of the reader's bytes.
  WireField record;
  std::optional<Error> fault;
  /// Whether `record` has its value, or for a group or length-delimited value, the start of it.
  bool readable = true;
};

/// Reads records one by one. The first that is damaged is the last.
class SalvagingReader {
 public:
  SalvagingReader(std::string_view bytes, std::size_t base) noexcept
      : reader_(bytes, base), bytes_(bytes), base_(base) {}

  [[nodiscard]] bool done() const noexcept { return damaged_ || reader_.done(); }
  [[nodiscard]] Salvage next();

 private:
  WireReader reader_;
  std::string_view bytes_;
  std::size_t base_;
  bool damaged_ = false;
};

/// The last such record among those that can be read, as the parser would keep it.
[[nodiscard]] std::optional<WireField> last_record(std::string_view bytes, std::int32_t number,
                                                   WireType wire_type);

/// Adds the key that the bytes of a map's entry hold to a path.
void add_entry_step(std::string& path, const FieldDef& map, std::string_view entry);

/// Whether the parser takes a record of this wire type for the field.
[[nodiscard]] bool takes_wire_type(const FieldDef& field, WireType wire_type) noexcept;

/// An item of a MessageSet that holds a known extension.
struct KnownItem {
  const FieldDef* extension = nullptr;
  WireField payload;  ///< The record with the extension's message.
};

/// Nothing if the record is not such an item of this type.
[[nodiscard]] std::optional<KnownItem> message_set_item(const MessageDef& type,
                                                        const Salvage& salvage);

/// A number from the wire, as a `Cell` holds it.
[[nodiscard]] std::uint64_t decode_number(FieldKind kind, std::uint64_t raw) noexcept;

/// Calls `visit(raw)` for each number of a packed run. Returns whether they fill it exactly.
template <class Visit>
bool for_each_packed(std::string_view run, WireType wire_type, Visit&& visit) {
  if (wire_type == WireType::varint) {
    for (WireReader reader(run); !reader.done();) {
      const Result<std::uint64_t> raw = reader.varint();
      if (!raw) return false;
      visit(*raw);
    }
    return true;
  }
  const std::size_t width = wire_type == WireType::fixed32 ? 4 : 8;
  for (; run.size() >= width; run.remove_prefix(width)) {
    std::uint64_t raw = 0;
    run.copy(reinterpret_cast<char*>(&raw), width);
    visit(raw);
  }
  return run.empty();
}

}  // namespace dynmsg::detail
