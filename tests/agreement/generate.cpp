#include "tests/agreement/generate.hpp"

#include <algorithm>
#include <array>

namespace dynmsg::test {
namespace {

using Field = pb::FieldDescriptor;

/// Mostly from a few values, so that equal messages and repeated keys are common.
std::uint64_t random_bits(Dice& dice) {
  constexpr std::array<std::uint64_t, 12> usual{0,
                                                0,
                                                1,
                                                2,
                                                128,
                                                UINT64_MAX,
                                                0x80000000,
                                                0x7fc00001,
                                                0xffc00000,
                                                0x8000000000000000,
                                                0x7ff8000000000001,
                                                0xfff8000000000000};
  if (!dice.one_in(3)) return dice.pick(usual);
  const int shift = dice.below(64);
  return dice.bits() >> shift;
}

std::string random_text(Dice& dice, bool binary) {
  constexpr std::array letters{"b", "b", "\xc3\xa9", "\xe2\x80\xa8", "\xf0\x9f\x98\x80", "\"\\\n"};
  constexpr std::array sizes{0, 1, 1, 2, 7, 15, 16, 17, 31, 32, 33, 70, 300};
  std::string text(dice.one_in(300) ? 9000 : dice.pick(sizes), 'a');
  if (!text.empty() && dice.one_in(2)) {
    const int at = dice.below(text.size());
    text.replace(at, 1, binary && dice.one_in(2) ? "\xff" : dice.pick(letters));
  }
  return text;
}

std::string loose_varint(Dice& dice, std::uint64_t value) {
  std::string bytes = varint(value);
  if (bytes.size() < 5 && dice.one_in(10)) {
    bytes.back() = static_cast<char>(bytes.back() | 0x80);
    bytes += '\0';
  }
  return bytes;
}

int wire_type_of(const Field& field) {
  // By `FieldDescriptor::Type`.
  constexpr std::array types{0, 1, 5, 0, 0, 0, 1, 5, 0, 2, 3, 2, 2, 0, 0, 5, 1, 0, 0};
  return types[field.type()];
}

std::string random_number(Dice& dice, int wire_type) {
  const std::uint64_t bits = random_bits(dice);
  if (wire_type == 0) return loose_varint(dice, bits);
  return {reinterpret_cast<const char*>(&bits), wire_type == 5 ? std::size_t{4} : 8};
}

std::string random_unknown(Dice& dice, int depth) {
  const int number = 4000 + dice.below(3);
  const int type = dice.pick(std::array{0, 1, 2, 3, 5});
  std::string out = tag(number, type);
  if (type == 2) return out + counted(random_text(dice, true));
  if (type != 3) return out + random_number(dice, type);
  for (int count = depth > 0 ? dice.below(3) : 0; count > 0; --count) {
    out += random_unknown(dice, depth - 1);
  }
  return out + tag(number, 4);
}

std::string random_entry(Dice& dice, const pb::Descriptor& type, int depth) {
  std::string out;
  for (const char part : std::string_view(dice.pick(
           std::array{"kv", "kv", "kv", "kv", "kv", "vk", "k", "v", "", "kvv", "kvk", "kuv"}))) {
    out += part == 'u' ? random_unknown(dice, 1)
                       : random_field(dice, *type.field(part == 'k' ? 0 : 1), depth);
  }
  return out;
}

std::string random_value(Dice& dice, const Field& field, int depth) {
  if (field.is_map()) return counted(random_entry(dice, *field.message_type(), depth));
  if (field.message_type() != nullptr) {
    const std::string body =
        depth > 0 ? random_message(dice, *field.message_type(), depth - 1) : "";
    return wire_type_of(field) == 3 ? body + tag(field.number(), 4) : counted(body);
  }
  if (field.enum_type() != nullptr) {
    // libprotobuf's reflection keeps a map entry whose closed enum misses, unlike generated code.
    const bool may_miss = field.containing_type()->map_key() == nullptr;
    const pb::EnumDescriptor& choices = *field.enum_type();
    if (may_miss && dice.one_in(4)) return loose_varint(dice, 77);
    return loose_varint(dice, choices.value(dice.below(choices.value_count()))->number());
  }
  if (wire_type_of(field) != 2) return random_number(dice, wire_type_of(field));
  const bool unchecked = field.file()->package() == "two" && dice.one_in(8);
  return counted(random_text(dice, field.type() == Field::TYPE_BYTES || unchecked));
}

std::string set_item(Dice& dice, int type_id, const std::string& message) {
  const std::string id = tag(2, 0) + varint(type_id);
  const std::string payload = tag(3, 2) + counted(message);
  return tag(1, 3) + (dice.one_in(4) ? payload + id : id + payload) + tag(1, 4);
}

std::string random_set(Dice& dice, const pb::Descriptor& type, int depth) {
  std::string out;
  for (int count = dice.below(4); count > 0; --count) {
    out += dice.one_in(4) ? set_item(dice, 4000, random_text(dice, true))
                          : random_field(dice, *dice.pick(all_fields(type)), depth);
  }
  return out;
}

std::string random_any(Dice& dice, const pb::Descriptor& any, int depth) {
  const std::string name = dice.one_in(4) ? std::string(any.full_name()) : random_type_name(dice);
  const pb::Descriptor& type = *any.file()->pool()->FindMessageTypeByName(name);
  return tag(1, 2) + counted("type.googleapis.com/" + name) + tag(2, 2) +
         counted(depth > 0 ? random_message(dice, type, depth - 1) : "");
}

}  // namespace

std::string random_field(Dice& dice, const Field& field, int depth) {
  if (is_message_set(*field.containing_type())) {
    return set_item(dice, field.number(),
                    depth > 0 ? random_message(dice, *field.message_type(), depth - 1) : "");
  }
  if (!field.is_packable() || dice.one_in(2)) {
    const std::string start = loose_varint(dice, 8ULL * field.number() + wire_type_of(field));
    return start + random_value(dice, field, depth);
  }
  std::string run;
  const int count = dice.one_in(60) ? 1200 : dice.pick(std::array{0, 1, 1, 2, 5, 20});
  for (int index = 0; index < count; ++index) run += random_value(dice, field, depth);
  return tag(field.number(), 2) + counted(run);
}

std::string random_message(Dice& dice, const pb::Descriptor& type, int depth) {
  if (is_message_set(type)) return random_set(dice, type, depth);
  if (type.full_name() == "google.protobuf.Any") return random_any(dice, type, depth);
  const std::vector<const Field*> fields = all_fields(type);
  std::string out;
  if (fields.empty()) return out;
  for (int count = dice.below(3 + 2 * depth); count > 0; --count) {
    if (dice.one_in(12)) out += random_unknown(dice, 2);
    const Field& field = *dice.pick(fields);
    const bool many = field.is_repeated() && dice.one_in(15);
    for (int repeats = many ? 90 : 1 + dice.below(2); repeats > 0; --repeats) {
      out += random_field(dice, field, many ? 0 : depth);
    }
  }
  return out;
}

std::optional<std::string> random_chain(Dice& dice, const pb::Descriptor& type, int depth) {
  if (depth == 0) return "";
  std::vector<const Field*> fields = all_fields(type);
  std::erase_if(fields, [](const Field* field) {
    return field->message_type() == nullptr || is_message_set(*field->message_type());
  });
  if (fields.empty()) return std::nullopt;
  const Field& field = *dice.pick(fields);
  std::optional<std::string> inner = random_chain(dice, *field.message_type(), depth - 1);
  if (!inner) {
    // Unknown groups go on where the schema ends.
    inner.emplace();
    for (int level = 1; level < depth; ++level) inner = tag(4000, 3) + *inner + tag(4000, 4);
  }
  return tag(field.number(), wire_type_of(field)) +
         (wire_type_of(field) == 3 ? *inner + tag(field.number(), 4) : counted(*inner));
}

std::string mutated(Dice& dice, std::string bytes) {
  for (int count = 1 + dice.below(2); count > 0 && !bytes.empty(); --count) {
    const int at = dice.below(bytes.size());
    switch (dice.below(5)) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, 1); break;
      case 2: bytes.insert(at, 1, static_cast<char>(dice.bits())); break;
      default: bytes[at] = static_cast<char>(bytes[at] ^ (1 << dice.below(8)));
    }
  }
  return bytes;
}

}  // namespace dynmsg::test
