#include "descriptors/layout/digest.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <random>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "descriptors/layout/sip_hash.hpp"

// Types with one digest use each other's tables, so a collision would corrupt memory. The hash is
// therefore keyed with a secret of the process. Neither the key nor a digest may ever leave it.
//
// Types that refer to each other in a cycle are digested together, in order of name: inside the
// group a name identifies a type, and a type outside it already has its digest.

namespace dynmsg::detail {
namespace {

/// Not `hash_secret()`, about which `DynamicMessage::hash` tells the world something.
const SipHash::Key& digest_key() {
  static const SipHash::Key key = [] {
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> any;
    return SipHash::Key{any(device), any(device)};
  }();
  return key;
}

constexpr std::uint64_t flag_bits(std::initializer_list<bool> flags) {
  std::uint64_t bits = 0;
  for (const bool flag : flags) bits = (bits << 1) | (flag ? 1 : 0);
  return bits;
}

/// Hashes values so that no two sequences of them give the same words.
class Description {
 public:
  void number(std::uint64_t value) { hash_.add(value); }
  void text(std::string_view value) {
    number(value.size());
    std::uint64_t word = 0;
    for (; value.size() >= sizeof word; value.remove_prefix(sizeof word)) {
      std::memcpy(&word, value.data(), sizeof word);
      number(word);
    }
    if (value.empty()) return;
    word = 0;
    for (const char byte : value) word = (word << 8) | static_cast<std::uint8_t>(byte);
    number(word);
  }
  void digest(const Digest& value) {
    for (const std::uint64_t half : value) number(half);
  }
  [[nodiscard]] Digest finish() { return hash_.finish(); }

 private:
  SipHash hash_{digest_key()};
};

Digest digest_of(const EnumDef& type) {
  std::vector<std::pair<std::int32_t, std::string_view>> values;
  values.reserve(type.values.size());
  for (const EnumValueDef& value : type.values) values.emplace_back(value.number, value.name);
  std::sort(values.begin(), values.end());
  Description description;
  description.text(type.full_name);
  description.number(flag_bits({type.closed}));
  for (const auto& [number, name] : values) {
    description.number(static_cast<std::uint64_t>(number));
    description.text(name);
  }
  return description.finish();
}

/// Tarjan's search for strongly connected components, with an explicit stack.
class Digester {
 public:
  explicit Digester(SchemaData& schema) {
    for (const EnumDef& type : schema.enums) enums_.emplace(&type, digest_of(type));
    for (MessageDef& type : schema.messages) nodes_.emplace(&type, Node{&type});
  }

  void digest_from(const MessageDef& root) {
    if (nodes_.at(&root).order == 0) enter(nodes_.at(&root));
    while (!path_.empty()) {
      Node& node = *path_.back();
      if (node.next_field < node.type->fields.size()) {
        const MessageDef* type = node.type->fields[node.next_field++].message;
        if (type == nullptr) continue;
        Node& child = nodes_.at(type);
        if (child.order == 0) {
          enter(child);
        } else if (child.open) {
          node.lowest = std::min(node.lowest, child.order);
        }
        continue;
      }
      path_.pop_back();
      if (node.lowest == node.order) {
        digest_group(node);
      } else {
        path_.back()->lowest = std::min(path_.back()->lowest, node.lowest);
      }
    }
  }

 private:
  struct Node {
    MessageDef* type;
    std::size_t order = 0;  ///< Of its first visit, from 1.
    std::size_t lowest = 0;
    std::size_t next_field = 0;
    bool open = false;  ///< Visited, and without a digest.
  };

  void enter(Node& node) {
    node.order = node.lowest = ++visits_;
    node.open = true;
    path_.push_back(&node);
    open_.push_back(&node);
  }

  void describe(Description& out, const FieldDef& field) const {
    const bool has_bits = field.cardinality == Cardinality::single && field.default_bits != 0;
    const bool has_text = !field.default_text.empty();
    const bool in_group = field.message != nullptr && field.message->digest == Digest{};
    // The flags also say which parts follow.
    const std::uint64_t flags = flag_bits(
        {field.required, field.has_presence, field.packed, field.delimited, field.checks_utf8,
         field.closed_enum, field.is_extension, has_bits, has_text, field.oneof != nullptr,
         field.enumeration != nullptr, field.message != nullptr, in_group});
    out.number(static_cast<std::uint32_t>(field.number) |
               (static_cast<std::uint64_t>(field.kind) << 32) |
               (static_cast<std::uint64_t>(field.cardinality) << 40) | (flags << 48));
    out.text(field.is_extension ? field.full_name : field.name);
    if (has_bits) out.number(field.default_bits);
    if (has_text) out.text(field.default_text);
    if (field.oneof != nullptr) out.text(field.oneof->name);
    if (field.enumeration != nullptr) out.digest(enums_.at(field.enumeration));
    if (in_group) {
      out.text(field.message->full_name);
    } else if (field.message != nullptr) {
      out.digest(field.message->digest);
    }
  }

  void digest_group(const Node& first) {
    std::vector<MessageDef*> group;
    while (first.open) {
      open_.back()->open = false;
      group.push_back(open_.back()->type);
      open_.pop_back();
    }
    std::sort(group.begin(), group.end(), [](const MessageDef* left, const MessageDef* right) {
      return left->full_name < right->full_name;
    });
    Description whole;
    for (const MessageDef* type : group) {
      whole.text(type->full_name);
      whole.number((type->fields.size() << 2) | flag_bits({type->map_entry, type->message_set}));
      for (const FieldDef& field : type->fields) describe(whole, field);
    }
    // Counting on from the hash tells the members apart, and is as hard to foresee.
    Digest next = whole.finish();
    for (MessageDef* type : group) {
      type->digest = next;
      ++next[0];
    }
  }

  std::unordered_map<const EnumDef*, Digest> enums_;
  std::unordered_map<const MessageDef*, Node> nodes_;
  std::vector<Node*> path_;
  std::vector<Node*> open_;
  std::size_t visits_ = 0;
};

}  // namespace

void compute_digests(SchemaData& schema) {
  Digester digester(schema);
  for (const MessageDef& type : schema.messages) digester.digest_from(type);
}

}  // namespace dynmsg::detail
