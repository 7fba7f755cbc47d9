#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/message.hpp>

#include "descriptors/source/descriptor.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {

/// A part of a `FileDescriptorProto`, and the path by which source info knows it.
struct Node {
  MessageView proto;
  std::vector<std::int32_t> path;

  [[nodiscard]] std::string_view text(const char* field) const {
    return proto.get<std::string_view>(field);
  }
  [[nodiscard]] Node part(const char* field) const {
    Node node = *this;
    node.path.push_back(proto.type().field(field).number());
    return node;
  }
  [[nodiscard]] std::vector<Node> children(const char* field) const {
    std::vector<Node> nodes;
    const Node list = part(field);
    for (std::int32_t index = 0; const Value element : proto.list(field)) {
      nodes.push_back({element.as<MessageView>(), list.path});
      nodes.back().path.push_back(index++);
    }
    return nodes;
  }
};

/// Lays out `.proto` source so that a compiler gives each comment to the element that it had.
class SourceText {
 public:
  explicit SourceText(MessageView file) {
    for (const Value element : file.get<MessageView>("source_code_info").list("location")) {
      const auto location = element.as<MessageView>();
      if (!location.has("leading_comments") && !location.has("trailing_comments")) continue;
      const auto path = location.list("path").span<std::int32_t>();
      std::vector steps(path.begin(), path.end());
      // buf puts the edition's statement under its own field, and protoc under `syntax`.
      if (steps.size() == 1 && steps[0] == FileProto::edition_field)
        steps[0] = FileProto::syntax_field;
      locations_.emplace(std::move(steps), location);
    }
  }

  void line(std::string_view text) {
    if (std::exchange(wants_blank_, false) && !text_.empty() && !block_is_new_) text_ += '\n';
    block_is_new_ = false;
    text_.append(2 * depth_, ' ').append(text) += '\n';
  }
  /// Does nothing at the start of a block.
  void blank_line() {
    if (!text_.empty() && !block_is_new_ && !text_.ends_with("\n\n")) text_ += '\n';
    wants_blank_ = false;
  }

  void statement(const Node& node, const std::string& text) { commented(node, text + ';', 0); }
  void open(const Node& node, const std::string& head) { commented(node, head + " {", 1); }
  void open(const std::string& head) {
    line(head + " {");
    ++depth_;
    block_is_new_ = true;
  }
  void close() {
    --depth_;
    wants_blank_ = false;
    line("}");
    wants_blank_ = true;
  }

  [[nodiscard]] std::size_t size() const { return text_.size(); }
  /// The lines from `start` on, moved left by the present indentation.
  [[nodiscard]] std::string unindented_since(std::size_t start) const {
    std::string out;
    for (const std::string_view row : lines_of(std::string_view(text_).substr(start))) {
      out.append(row.substr(std::min(row.size(), 2 * depth_))) += '\n';
    }
    return out;
  }
  [[nodiscard]] std::string take() {
    if (text_.ends_with("\n\n")) text_.pop_back();
    return std::exchange(text_, {});
  }

 private:
  static std::vector<std::string_view> lines_of(std::string_view text, char separator = '\n') {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
      lines.push_back(text.substr(0, text.find(separator)));
      text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
    }
    return lines;
  }

  [[nodiscard]] std::vector<std::string> comment(const Node& node, const char* kind) const {
    std::vector<std::string> rows;
    const auto found = locations_.find(node.path);
    if (found == locations_.end()) return rows;
    for (std::string_view row : lines_of(found->second.get<std::string_view>(kind))) {
      if (row.ends_with('\r')) row.remove_suffix(1);
      std::string& out = rows.emplace_back("//");
      for (const std::string_view cell : lines_of(row, '\t')) {
        if (cell.data() != row.data()) out += '\t';
        out += printable(cell);
      }
    }
    return rows;
  }

  void commented(const Node& node, const std::string& text, std::size_t deeper) {
    for (const std::string& row : comment(node, "leading_comments")) line(row);
    const std::vector<std::string> trailing = comment(node, "trailing_comments");
    line(trailing.size() == 1 ? text + "  " + trailing.front() : text);
    depth_ += deeper;
    block_is_new_ = deeper > 0;
    if (trailing.size() <= 1) return;
    for (const std::string& row : trailing) line(row);
    wants_blank_ = true;
  }

  std::map<std::vector<std::int32_t>, MessageView> locations_;
  std::string text_;
  std::size_t depth_ = 0;
  bool wants_blank_ = false;
  bool block_is_new_ = false;
};

}  // namespace dynmsg::detail
