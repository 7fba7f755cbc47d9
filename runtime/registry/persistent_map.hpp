#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/name_index.hpp"

namespace dynmsg::detail {

/// A sorted map from names to shared values. Copies share their nodes, so a copy costs one pointer,
/// and a change costs a logarithm and leaves the other copies alone.
///
/// It is a treap. Its priorities are keyed hashes, so no choice of names can unbalance it.
template <class T>
class PersistentMap {
 public:
  /// Null if the name is absent.
  [[nodiscard]] const T* find(std::string_view name) const noexcept {
    const Node* node = root_.get();
    while (node != nullptr && node->name != name) {
      node = (name < node->name ? node->left : node->right).get();
    }
    return node != nullptr ? node->value.get() : nullptr;
  }

  void put(std::string_view name, std::shared_ptr<const T> value) {
    const auto [below, above] = split(root_, name);
    const Node added{std::string(name), std::move(value), hash_name(name), {}, {}};
    root_ = join(join(below, with_children(added, {}, {})), above);
  }

  void erase(std::string_view name) {
    const auto [below, above] = split(root_, name);
    root_ = join(below, above);
  }

  /// Calls `visit(name, value)` in order of name.
  template <class Visit>
  void for_each(const Visit& visit) const {
    walk(root_.get(), visit);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    std::string name;
    std::shared_ptr<const T> value;
    std::uint64_t priority;
    Tree left;
    Tree right;
  };

  static Tree with_children(const Node& node, Tree left, Tree right) {
    return std::make_shared<const Node>(
        Node{node.name, node.value, node.priority, std::move(left), std::move(right)});
  }

  /// The names below `name`, and those above it.
  static std::pair<Tree, Tree> split(const Tree& tree, std::string_view name) {
    if (tree == nullptr) return {};
    if (tree->name == name) return {tree->left, tree->right};
    if (name < tree->name) {
      const auto [below, above] = split(tree->left, name);
      return {below, with_children(*tree, above, tree->right)};
    }
    const auto [below, above] = split(tree->right, name);
    return {with_children(*tree, tree->left, below), above};
  }

  static Tree join(const Tree& below, const Tree& above) {
    if (below == nullptr) return above;
    if (above == nullptr) return below;
    return below->priority > above->priority
               ? with_children(*below, below->left, join(below->right, above))
               : with_children(*above, join(below, above->left), above->right);
  }

  template <class Visit>
  static void walk(const Node* node, const Visit& visit) {
    for (; node != nullptr; node = node->right.get()) {
      walk(node->left.get(), visit);
      visit(node->name, *node->value);
    }
  }

  Tree root_;
};

}  // namespace dynmsg::detail
