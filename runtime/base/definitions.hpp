#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/fwd.hpp>
#include <dynmsg/types.hpp>

#include "runtime/base/json_keys.hpp"
#include "runtime/base/name_index.hpp"
#include "runtime/base/ref_count.hpp"
#include "runtime/base/schema_memory.hpp"
#include "runtime/base/tables.hpp"

// A linked schema: names, comments and resolved features. The linker fills in each struct down to
// "Derived", and `derive_tables` the rest. Nothing changes after that. The views point into the
// schema's memory, and a name has a zero byte after it.

namespace dynmsg::detail {

struct Annotations {
  std::string_view leading_comments{};
  std::string_view trailing_comments{};
  std::string_view options{};  ///< The serialized options message.
};
inline constexpr Annotations no_annotations;

struct ElementDef {
  std::string_view name;
  std::string_view full_name;
  const Annotations* annotations = &no_annotations;
  const FileDef* file = nullptr;
};

struct EnumValueDef : ElementDef {
  std::int32_t number = 0;
  std::string_view json_name;  ///< Unset unless the value's options state one.
  const EnumDef* parent = nullptr;
};

struct EnumDef : ElementDef {
  std::vector<EnumValueDef> values;  ///< In declaration order; never empty.
  bool closed = false;

  // Derived.
  NameIndex<EnumValueDef> by_name;
  NameIndex<EnumValueDef> by_json_name;        ///< Of the values that have one.
  std::vector<const EnumValueDef*> by_number;  ///< Ascending, without later aliases.
  std::uint64_t low_numbers = 0;               ///< Bit n: whether the number n is declared.

  [[nodiscard]] const EnumValueDef* find(std::int32_t number) const noexcept;
  [[nodiscard]] bool declares(std::int32_t number) const noexcept {
    if (static_cast<std::uint32_t>(number) < 64) return ((low_numbers >> number) & 1) != 0;
    return find(number) != nullptr;
  }
};

enum class Cardinality : std::uint8_t { single, list, map };

/// `FieldLayout` must stay the first base. All of it but `parent` is derived.
struct FieldDef : FieldLayout, ElementDef {
  std::string_view json_name;
  /// As the text format spells it: the type's name for a group-like field, and for an extension
  /// what stands between the brackets.
  std::string_view text_name;
  std::int32_t number = 0;
  FieldKind kind = FieldKind::int32;
  Cardinality cardinality = Cardinality::single;
  bool required = false;
  bool has_presence = false;
  bool packed = false;
  bool delimited = false;
  bool checks_utf8 = false;
  bool closed_enum = false;  ///< Whether the field refuses numbers that its enum lacks.
  bool is_extension = false;
  bool has_default = false;
  std::uint64_t default_bits = 0;     ///< As in a `Cell`; an enum's first value if none is stated.
  std::string_view default_text{""};  ///< Unescaped; never null.
  const OneofDef* oneof = nullptr;    ///< Null for proto3 `optional`.
  const MessageDef* message = nullptr;  ///< The entry type, for a map.
  const EnumDef* enumeration = nullptr;

  // Derived.
  bool shares_json_name = false;  ///< As proto2 allows. JSON then uses the field's own name.
  QuotedKey json_key;

  [[nodiscard]] const FieldDef& map_key() const noexcept;
  [[nodiscard]] const FieldDef& map_value() const noexcept;
};

struct OneofDef : ElementDef {
  const MessageDef* parent = nullptr;

  // Derived.
  std::vector<const FieldDef*> fields;  ///< In ascending number.
  std::vector<PresenceMask> masks;      ///< One for each presence word that has members.
};

/// Types with a form of their own in JSON or text. A type counts only if it has both the name and
/// the fields of the real one, so code may rely on `fields[i]`.
enum class WellKnown : std::uint8_t {
  none,
  any,
  timestamp,
  duration,
  field_mask,
  structure,
  value,
  list_value,
  wrapper,
};

using Digest = std::array<std::uint64_t, 2>;

struct MessageDef : ElementDef {
  explicit MessageDef(std::pmr::memory_resource* memory)
      : fields(memory), handles(memory), by_name(memory), by_json_key(memory) {}

  std::pmr::vector<FieldDef> fields;  ///< In ascending number, extensions among them.
  std::vector<OneofDef> oneofs;       ///< In declaration order, without those of proto3 `optional`.
  std::vector<const MessageDef*> nested_messages;
  std::vector<const EnumDef*> nested_enums;
  std::vector<std::string> reserved_names;
  bool map_entry = false;
  bool message_set = false;
  WellKnown well_known = WellKnown::none;
  Digest digest{};  ///< Equal exactly for equal types.

  // Derived.
  const SchemaData* schema = nullptr;
  const MessageTable* table = nullptr;
  std::pmr::vector<Field> handles;         ///< Of `fields`.
  NameIndex<FieldDef> by_name;             ///< Without extensions.
  NameIndex<FieldDef> extensions_by_name;  ///< By full name.
  KeyIndex by_json_key;                    ///< By JSON name and by name, without extensions.

  [[nodiscard]] const FieldDef* find(std::int32_t number) const noexcept;
  /// As `MessageType::find_field`.
  [[nodiscard]] const FieldDef* find(std::string_view field_name) const noexcept;
};

inline const FieldDef& FieldDef::map_key() const noexcept { return message->fields[0]; }
inline const FieldDef& FieldDef::map_value() const noexcept { return message->fields[1]; }

/// Equal types lay their messages out alike, so either's tables serve both.
[[nodiscard]] inline bool same_type(const MessageDef& left, const MessageDef& right) noexcept {
  return &left == &right || left.digest == right.digest;
}

struct MethodDef : ElementDef {
  const MessageDef* input = nullptr;
  const MessageDef* output = nullptr;
  bool client_streams = false;
  bool server_streams = false;
};

struct ServiceDef : ElementDef {
  std::vector<MethodDef> methods;
};

struct FileDef : ElementDef {
  std::string package;
  std::string edition;
  std::vector<const FileDef*> imports;
  std::string_view descriptor;           ///< The serialized `FileDescriptorProto`.
  std::shared_ptr<SchemaMemory> memory;  ///< Holds that, and the file's comments and options.
  const SchemaData* schema = nullptr;
};

struct SchemaData {
  SchemaMemory memory;

  // Deques, because definitions point at each other.
  std::pmr::deque<FileDef> files{memory.resource()};  ///< Each after its imports.
  std::pmr::deque<MessageDef> messages{memory.resource()};
  std::pmr::deque<EnumDef> enums{memory.resource()};
  std::pmr::deque<ServiceDef> services{memory.resource()};
  std::string unknown_fields;  ///< Of the descriptor sets themselves.

  // Derived.
  NameIndex<MessageDef> messages_by_name;
  std::pmr::vector<MessageTable> message_tables{memory.resource()};
  std::pmr::vector<FieldTable> field_tables{memory.resource()};
  std::pmr::vector<ParseEntry> parse_entries{memory.resource()};
  std::vector<PresenceMask> required_masks;
  std::vector<std::uint64_t> zeros;    ///< The default instance of every type.
  std::shared_ptr<void> machine_code;  ///< The pages that a specialized schema's tables point into.

  mutable ShardedRefCount references;

  void retain() const noexcept { references.add_handle(); }
  /// These two delete the schema with its last reference.
  void release() const noexcept;
  void release_message(ShardedRefCount::Shard shard) const noexcept;
};

}  // namespace dynmsg::detail
