#include "descriptors/layout/digest.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <xxhash.h>

// Types that refer to each other in a cycle are digested together, in order of name: inside the
// group a name identifies a type, and a type outside it already has its digest.

namespace dynmsg::detail {
namespace {

/// Values written so that no two sequences of them give the same bytes.
class Description {
 public:
  void expect(std::size_t size) { bytes_.reserve(size); }
  void number(std::uint64_t value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }
  void digest(const Digest& value) {
    for (const std::uint64_t half : value) number(half);
  }
  void flags(std::initializer_list<bool> values) {
    for (const bool value : values) bytes_ += value ? '1' : '0';
  }
  [[nodiscard]] Digest finish() const {
    const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
    return {hash.high64, hash.low64};
  }

 private:
  std::string bytes_;
};

Digest digest_of(const EnumDef& type) {
  std::vector<std::pair<std::int32_t, std::string_view>> values;
  values.reserve(type.values.size());
  for (const EnumValueDef& value : type.values) values.emplace_back(value.number, value.name);
  std::sort(values.begin(), values.end());
  Description description;
  description.text(type.full_name);
  description.flags({type.closed});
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
    out.text(field.full_name);
    out.number(static_cast<std::uint64_t>(field.number));
    out.number(static_cast<std::uint64_t>(field.kind));
    out.number(static_cast<std::uint64_t>(field.cardinality));
    out.flags({field.required, field.has_presence, field.packed, field.delimited, field.checks_utf8,
               field.closed_enum, field.is_extension});
    out.number(field.cardinality == Cardinality::single ? field.default_bits : 0);
    out.text(field.default_text);
    out.text(field.oneof != nullptr ? std::string_view(field.oneof->name) : std::string_view());
    if (field.enumeration != nullptr) out.digest(enums_.at(field.enumeration));
    if (field.message != nullptr) {
      out.text(field.message->full_name);
      out.digest(field.message->digest);  // Still zero inside the group.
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
    whole.expect(256 * group[0]->fields.size());
    for (const MessageDef* type : group) {
      whole.text(type->full_name);
      whole.flags({type->map_entry, type->message_set});
      whole.number(type->fields.size());
      for (const FieldDef& field : type->fields) describe(whole, field);
    }
    const Digest shared = whole.finish();
    for (MessageDef* type : group) {
      Description own;
      own.digest(shared);
      own.text(type->full_name);
      type->digest = own.finish();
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
