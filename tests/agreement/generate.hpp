#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "tests/agreement/peer.hpp"

namespace dynmsg::test {

/// Seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t bits() { return engine_(); }
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// A descriptor set with a proto3 and a proto2 file. Between them they have every kind of field,
/// lists, maps, oneofs, groups, extensions, a MessageSet, defaults, JSON names, enum aliases, the
/// well-known types, recursion, and wide and sparse types.
[[nodiscard]] std::string random_schema(Dice& dice);
/// The name of one of its types.
[[nodiscard]] std::string random_type_name(Dice& dice);
/// The same types, with files renamed and fields declared in reverse.
[[nodiscard]] std::string redeclared(const std::string& descriptor_set);
/// The same types in edition 2023, with features that say what proto2 and proto3 implied.
[[nodiscard]] std::string as_edition(const std::string& descriptor_set);

/// Valid wire format as no serializer writes it: fields in any order and more than once, padded
/// varints, lists packed or not, incomplete map entries, and unknown fields.
[[nodiscard]] std::string random_message(Dice& dice, const pb::Descriptor& type, int depth = 3);
/// One occurrence of the field on the wire.
[[nodiscard]] std::string random_field(Dice& dice, const pb::FieldDescriptor& field, int depth);
/// Submessages, groups and map entries, one inside the other, `depth` levels down. Nothing if the
/// type has no such field.
[[nodiscard]] std::optional<std::string> random_chain(Dice& dice, const pb::Descriptor& type,
                                                      int depth);
/// With a few bytes changed, added or cut.
[[nodiscard]] std::string mutated(Dice& dice, std::string bytes);

}  // namespace dynmsg::test
