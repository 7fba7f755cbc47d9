#include "runtime/text/patcher.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view blank_characters = " \t";

/// Joins a part's lines with `between(level)`, for the level of the next line.
template <class Between>
std::string join_part_lines(std::string_view part, Between between) {
  std::string joined;
  for (std::size_t end = 0; (end = part.find('\n')) != std::string_view::npos;) {
    const std::size_t next = part.find_first_not_of(' ', end + 1);
    joined += part.substr(0, end);
    joined += between((next - end - 1) / 2);
    part.remove_prefix(next);
  }
  return joined += part;
}

std::string on_one_line(std::string_view part) {
  return join_part_lines(part, [](std::size_t) { return ' '; });
}

}  // namespace

TextPatcher::TextPatcher(std::string_view text) : text_(text) {
  const std::size_t line_feed = text.find('\n');
  if (line_feed != std::string_view::npos) {
    if (text.substr(0, line_feed).ends_with('\r')) line_end_ = "\r\n";
  } else if (text.find('\r') != std::string_view::npos) {
    line_end_ = "\r";
  } else {
    is_one_line_ = true;
  }
  // The first field that is indented shows the step.
  for (std::size_t line = next_line(0); line < text.size(); line = next_line(line)) {
    if (blanks_after(line) == line || ends_line(line)) continue;
    indent_step_ = text.substr(line, blanks_after(line) - line);
    break;
  }
}

std::size_t TextPatcher::blanks_before(std::size_t at) const {
  return text_.substr(0, at).find_last_not_of(blank_characters) + 1;
}

std::size_t TextPatcher::blanks_after(std::size_t at) const {
  return std::min(text_.find_first_not_of(blank_characters, at), text_.size());
}

bool TextPatcher::starts_line(std::size_t at) const {
  const std::size_t start = blanks_before(at);
  return start == 0 || text_[start - 1] == line_end_.back();
}

bool TextPatcher::ends_line(std::size_t at) const {
  const std::string_view rest = text_.substr(blanks_after(at));
  return rest.empty() || rest[0] == '#' || rest[0] == line_end_.back() || rest.starts_with("\r\n");
}

std::size_t TextPatcher::next_line(std::size_t at) const {
  const std::size_t end = text_.find(line_end_.back(), at);
  return end == std::string_view::npos ? text_.size() : end + 1;
}

bool TextPatcher::has_own_lines(const TextSpan& span) const {
  return !is_one_line_ && starts_line(span.begin) && ends_line(span.separator_end);
}

std::string_view TextPatcher::indent_at(std::size_t at) const {
  return text_.substr(blanks_before(at), at - blanks_before(at));
}

std::string_view TextPatcher::separator_of(const TextSpan& span) const {
  return span.has_separator() ? text_.substr(span.separator_end - 1, 1) : "";
}

std::string TextPatcher::indented(std::string_view part, std::string_view indent) const {
  return join_part_lines(part, [&](std::size_t level) {
    std::string between = fmt::format("{}{}", line_end_, indent);
    while (level-- > 0) between += indent_step_;
    return between;
  });
}

void TextPatcher::replace(const TextSpan& old, std::string_view part) {
  std::string text = has_own_lines(old) ? indented(part, indent_at(old.begin)) : on_one_line(part);
  // A name may touch a string or a bracket in front of it, but not a number.
  if (old.end < text_.size() && is_word_character(text_[old.end])) text += ' ';
  patches_.push_back({old.begin, old.end, std::move(text)});
}

void TextPatcher::add_line_after(const TextSpan& anchor, std::string_view part,
                                 std::string_view separator) {
  const std::string_view indent = indent_at(anchor.begin);
  const std::size_t at = next_line(anchor.separator_end);
  const bool has_line_end = text_[at - 1] == line_end_.back();
  patches_.push_back(
      {at, at,
       fmt::format("{}{}{}{}{}", has_line_end ? "" : line_end_, indent, indented(part, indent),
                   separator, has_line_end ? line_end_ : "")});
}

void TextPatcher::add_fields_after(const TextSpan& anchor, const TextSpan* before_anchor,
                                   const Parts& fields) {
  if (has_own_lines(anchor)) {
    for (const std::string& field : fields) add_line_after(anchor, field, separator_of(anchor));
    return;
  }
  const std::string_view in_front =
      before_anchor != nullptr && !anchor.has_separator() ? separator_of(*before_anchor) : "";
  std::string text;
  for (const std::string& field : fields) {
    text += fmt::format("{} {}{}", in_front, on_one_line(field), separator_of(anchor));
  }
  const std::size_t at = anchor.separator_end;
  if (at < text_.size() && is_word_character(text_[at])) text += ' ';
  patches_.push_back({at, at, std::move(text)});
}

void TextPatcher::add_elements_after(const TextSpan& anchor, bool is_last, const Parts& elements) {
  const bool own_lines = has_own_lines(anchor);
  if (own_lines && is_last) patches_.push_back({anchor.end, anchor.end, ","});
  for (const std::string& element : elements) {
    if (own_lines) {
      add_line_after(anchor, element, is_last && &element == &elements.back() ? "" : ",");
    } else {
      patches_.push_back({anchor.end, anchor.end, ", " + on_one_line(element)});
    }
  }
}

void TextPatcher::add_before(const TextSpan& anchor, std::string_view separator,
                             const Parts& parts) {
  const bool own_lines = has_own_lines(anchor);
  const std::string_view indent = indent_at(anchor.begin);
  for (const std::string& part : parts) {
    patches_.push_back(
        {anchor.begin, anchor.begin,
         own_lines ? fmt::format("{}{}{}{}", indented(part, indent), separator, line_end_, indent)
                   : fmt::format("{}{} ", on_one_line(part), separator)});
  }
}

void TextPatcher::fill_block(const TextSpan& block, std::string_view fields) {
  const std::size_t closer = block.end - 1;
  if (starts_line(closer)) {
    const std::string indent = fmt::format("{}{}", indent_at(closer), indent_step_);
    const std::size_t at = blanks_before(closer);
    patches_.push_back(
        {at, at, fmt::format("{}{}{}", indent, indented(fields, indent), line_end_)});
  } else {
    patches_.push_back({blanks_before(closer), closer, fmt::format(" {} ", on_one_line(fields))});
  }
}

void TextPatcher::fill_list(const TextSpan& field, const Parts& elements) {
  for (const std::string& element : elements) {
    patches_.push_back({field.end - 1, field.end - 1,
                        (&element == &elements.front() ? "" : ", ") + on_one_line(element)});
  }
}

void TextPatcher::fill_text(std::string_view fields) {
  const std::size_t end = text_.size();
  patches_.push_back(
      {end, end,
       fmt::format("{}{}{}", starts_line(end) ? "" : line_end_, indented(fields, ""), line_end_)});
}

/// Adds the white space that would be left over, but none that keeps two tokens apart.
void TextPatcher::widen(Patch& removal) const {
  const std::size_t before = blanks_before(removal.begin);
  const std::size_t after = blanks_after(removal.end);
  const bool is_first = starts_line(removal.begin);
  const bool is_last = ends_line(removal.end);
  if (is_first && is_last) {
    removal = {before, next_line(removal.end), {}};
  } else if (is_first || before == removal.begin) {
    removal.end = after;
  } else if (is_last || after != removal.end || !is_word_character(text_[after])) {
    removal.begin = before;
  }
}

std::string TextPatcher::finish() {
  const auto by_start = [](const Patch& left, const Patch& right) {
    return left.begin < right.begin;
  };
  std::sort(removals_.begin(), removals_.end(), by_start);
  for (std::size_t at = 0; at < removals_.size();) {
    Patch run = removals_[at];
    for (++at; at < removals_.size() && removals_[at].begin == blanks_after(run.end); ++at) {
      run.end = removals_[at].end;
    }
    widen(run);
    patches_.push_back(std::move(run));
  }

  std::stable_sort(patches_.begin(), patches_.end(), by_start);
  std::string result;
  std::size_t done = 0;
  for (const Patch& patch : patches_) {
    if (patch.begin > done) result += text_.substr(done, patch.begin - done);
    result += patch.text;
    done = std::max(done, patch.end);
  }
  return result += text_.substr(done);
}

}  // namespace dynmsg::detail
