#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/text/syntax.hpp"

namespace dynmsg::detail {

/// Collects changes to a text, and lays new parts out like their neighbours: on lines of their own
/// or not, with the same indentation, line ends and separators.
///
/// A new part is given as `to_text` writes, with no line end after its last line.
class TextPatcher {
 public:
  using Parts = std::vector<std::string>;

  /// The text must outlive the patcher.
  explicit TextPatcher(std::string_view text);

  /// Keeps the separator.
  void replace(const TextSpan& old, std::string_view part);
  /// Takes the separator too, and the lines with their trailing comment if nothing else is on them.
  void remove(const TextSpan& old) { removals_.push_back({old.begin, old.separator_end, {}}); }
  void remove_separator(const TextSpan& kept) {
    patches_.push_back({kept.end, kept.separator_end, {}});
  }

  /// `before_anchor` is the field in front of the anchor, if there is one.
  void add_fields_after(const TextSpan& anchor, const TextSpan* before_anchor, const Parts& fields);
  /// In a list in square brackets. `is_last` says that no element will follow the new ones.
  void add_elements_after(const TextSpan& anchor, bool is_last, const Parts& elements);
  void add_before(const TextSpan& anchor, std::string_view separator, const Parts& parts);
  /// These three add to what holds nothing but comments.
  void fill_block(const TextSpan& block, std::string_view fields);
  void fill_list(const TextSpan& field, const Parts& elements);
  void fill_text(std::string_view fields);

  /// The text with all changes.
  [[nodiscard]] std::string finish();

 private:
  struct Patch {
    std::size_t begin;
    std::size_t end;
    std::string text;
  };

  [[nodiscard]] std::size_t blanks_before(std::size_t at) const;
  [[nodiscard]] std::size_t blanks_after(std::size_t at) const;
  [[nodiscard]] bool starts_line(std::size_t at) const;
  [[nodiscard]] bool ends_line(std::size_t at) const;
  [[nodiscard]] std::size_t next_line(std::size_t at) const;
  [[nodiscard]] bool has_own_lines(const TextSpan& span) const;
  [[nodiscard]] std::string_view indent_at(std::size_t at) const;
  [[nodiscard]] std::string_view separator_of(const TextSpan& span) const;
  /// For a place that is indented already.
  [[nodiscard]] std::string indented(std::string_view part, std::string_view indent) const;
  void add_line_after(const TextSpan& anchor, std::string_view part, std::string_view separator);
  void widen(Patch& removal) const;

  std::string_view text_;
  std::string_view line_end_ = "\n";
  std::string_view indent_step_ = "  ";
  bool is_one_line_ = false;
  std::vector<Patch> patches_;
  std::vector<Patch> removals_;
};

}  // namespace dynmsg::detail
