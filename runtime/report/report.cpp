#include <dynmsg/report.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/explain.hpp>

#include "runtime/base/output_buffer.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/quoting.hpp"
#include "runtime/report/page/sources.hpp"

// The page gets its data as JSON, whose layout page/model.js describes.

namespace dynmsg {
namespace detail {
namespace {

constexpr std::size_t longest_value = 256;
constexpr std::size_t longest_value_when_short_of_room = 64;

/// A JSON string that cannot end the script element around it.
std::string json_string(std::string_view text) {
  OutputBuffer quoted(SIZE_MAX);
  json::append_quoted(quoted, printable(text));
  std::string safe;
  for (const char character : quoted.view()) {
    safe += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return safe;
}

void separate(std::string& list) {
  if (!list.empty()) list += ',';
}

/// A JSON array without its brackets, in which each item occurs once.
class Table {
 public:
  template <class ToJson>
  std::size_t index_of(const std::string& key, ToJson&& to_json) {
    const auto [found, is_new] = indexes_.try_emplace(key, indexes_.size());
    if (is_new) {
      separate(items_);
      items_ += to_json();
    }
    return found->second;
  }
  [[nodiscard]] const std::string& items() const { return items_; }

 private:
  std::unordered_map<std::string, std::size_t> indexes_;
  std::string items_;
};

/// Which annotations of a record are shown: all above `depth`, and the first `quota` at it.
struct Cut {
  std::size_t depth = SIZE_MAX;
  std::size_t quota = 0;
};

/// The stretches of a record that the hex view has, in ascending order.
class Excerpts {
 public:
  explicit Excerpts(std::size_t& room) : room_(room) {}

  void add(std::size_t offset, std::size_t size) {
    size = std::min(size, room_);
    room_ -= size;
    if (size == 0) return;
    if (ranges_.empty() || ranges_.back().second != offset) ranges_.emplace_back(offset, offset);
    ranges_.back().second += size;
  }

  [[nodiscard]] std::string to_json(std::string_view record) const {
    OutputBuffer out(SIZE_MAX);
    for (const auto& [begin, end] : ranges_) {
      out.append(fmt::format("{}[{},", out.size() == 0 ? "" : ",", begin));
      json::append_quoted_base64(out, record.substr(begin, end - begin));
      out.append(']');
    }
    return fmt::format("[{}]", out.view());
  }

 private:
  std::size_t& room_;
  std::vector<std::pair<std::size_t, std::size_t>> ranges_;
};

std::string_view shape_of(const Annotation& annotation) {
  if (annotation.content == Content::message && annotation.field && annotation.field->is_map()) {
    return "entry";
  }
  switch (annotation.content) {
    case Content::message: return "message";
    case Content::text:
    case Content::bytes: return "text";
    case Content::damage: return "damage";
    case Content::group_end: return "end";
    default: return "number";
  }
}

}  // namespace
}  // namespace detail

class Report::State {
 public:
  State(const std::optional<MessageType>& type, const ReportOptions& options)
      : type_(type),
        options_(options),
        values_left_(options.max_values),
        bytes_left_(options.max_bytes) {}

  Result<void> add(std::string_view name, std::string_view bytes) {
    if (records_shown_ != 0 && (values_left_ == 0 || bytes_left_ == 0)) {
      ++records_left_out_;
      bytes_left_out_ += bytes.size();
      return {};
    }
    ++records_shown_;
    values_left_ -= std::min<std::size_t>(values_left_, 1);
    add_node({.size = bytes.size(),
              .content = Content::message,
              .type = type_ ? type_->full_name() : "message"},
             0, name);

    detail::Cut cut = choose_cut(bytes);
    const bool whole = bytes.size() <= bytes_left_;
    detail::Excerpts excerpts(bytes_left_);
    if (whole) excerpts.add(0, bytes.size());
    hex_is_partial_ |= !whole;
    const std::size_t longest =
        whole ? detail::longest_value : detail::longest_value_when_short_of_room;
    std::vector<std::size_t> path_sizes{0};
    const auto show = [&](const Annotation& annotation) {
      const std::size_t depth = annotation.depth;
      if (depth > cut.depth || (depth == cut.depth && cut.quota == 0)) {
        ++values_left_out_;
        return true;
      }
      if (depth == cut.depth) --cut.quota;
      --values_left_;
      path_sizes.resize(depth + 1);
      add_node(annotation, depth + 1, annotation.path.substr(path_sizes.back()));
      path_sizes.push_back(annotation.path.size());
      const std::size_t head = annotation.value_offset - annotation.offset;
      const std::size_t body = annotation.content == Content::message ? 0 : detail::longest_value;
      if (!whole) excerpts.add(annotation.offset, std::min(annotation.size, head + body));
      return true;
    };
    Result<void> explained = annotate(bytes, show, longest);
    detail::separate(excerpts_);
    excerpts_ += excerpts.to_json(bytes);
    return explained;
  }

  [[nodiscard]] std::vector<std::string> omissions() const {
    std::vector<std::string> sentences;
    if (records_left_out_ != 0) {
      sentences.push_back(
          fmt::format("only the first {} of {} records are shown; the rest hold {} bytes",
                      records_shown_, records_shown_ + records_left_out_, bytes_left_out_));
    }
    if (values_left_out_ != 0) {
      sentences.push_back(fmt::format("the tree leaves out the {} deepest or last values of {}",
                                      values_left_out_,
                                      records_shown_ == 1 ? "the record" : "its last record"));
    }
    if (hex_is_partial_) sentences.emplace_back("the hex view leaves out some of the bytes");
    return sentences;
  }

  [[nodiscard]] std::string html() const {
    std::vector<std::string> all_notes = notes;
    for (const std::string& omission : omissions()) {
      all_notes.push_back(detail::json_string("Shortened: " + omission + '.'));
    }
    return fmt::format(
        R"({}{{"title":{},"notes":[{}],"texts":[{}],"kinds":[{}],"nodes":[{}],"bytes":[{}]}}{})",
        detail::page_before_data, detail::json_string(options_.title), fmt::join(all_notes, ","),
        texts_.items(), kinds_.items(), nodes_, excerpts_, detail::page_after_data);
  }

  std::vector<std::string> notes;  // As JSON.

 private:
  Result<void> annotate(std::string_view bytes, const AnnotationVisitor& visit,
                        std::size_t longest_value) const {
    const ExplainOptions options{longest_value, options_.limits};
    return type_ ? explain(bytes, *type_, visit, options) : explain(bytes, visit, options);
  }

  [[nodiscard]] detail::Cut choose_cut(std::string_view bytes) const {
    // Each annotation has a byte of its own.
    if (bytes.size() <= values_left_) return {};
    std::vector<std::size_t> counts;
    const auto count = [&](const Annotation& annotation) {
      if (annotation.depth == counts.size()) counts.push_back(0);
      ++counts[annotation.depth];
      return true;
    };
    // The second pass returns any fault.
    static_cast<void>(annotate(bytes, count, 0));
    detail::Cut cut{0, values_left_};
    while (cut.depth < counts.size() && counts[cut.depth] <= cut.quota) {
      cut.quota -= counts[cut.depth++];
    }
    return cut;
  }

  void add_node(const Annotation& annotation, std::size_t depth, std::string_view step) {
    const std::string_view name = annotation.field ? annotation.field->name() : "";
    const std::string kind =
        fmt::format(R"([{},{},{},{},"{}",{},{}])", text(name), text(annotation.type),
                    text(annotation.note), annotation.number, detail::shape_of(annotation),
                    annotation.field && annotation.field->is_list(), annotation.guessed);
    const std::array numbers{depth,
                             annotation.offset,
                             annotation.size,
                             annotation.value_offset - annotation.offset,
                             kinds_.index_of(kind, [&]() -> const std::string& { return kind; }),
                             text(step),
                             text(annotation.value),
                             text(annotation.fault ? annotation.fault->message() : "")};
    for (const std::size_t number : numbers) {
      detail::separate(nodes_);
      nodes_ += fmt::format_int(number).c_str();
    }
  }

  std::size_t text(std::string_view content) {
    return texts_.index_of(std::string(content), [&] { return detail::json_string(content); });
  }

  std::optional<MessageType> type_;
  ReportOptions options_;
  std::size_t values_left_;
  std::size_t bytes_left_;

  detail::Table texts_;
  detail::Table kinds_;
  std::string nodes_;
  std::string excerpts_;

  std::uint64_t records_shown_ = 0;
  std::uint64_t records_left_out_ = 0;
  std::uint64_t bytes_left_out_ = 0;
  std::uint64_t values_left_out_ = 0;
  bool hex_is_partial_ = false;
};

Report::Report(const std::optional<MessageType>& type, const ReportOptions& options)
    : state_(std::make_unique<State>(type, options)) {}
Report::Report(Report&& other) noexcept = default;
Report& Report::operator=(Report&& other) noexcept = default;
Report::~Report() = default;

Report::State& Report::state() const {
  if (!state_) detail::raise({ErrorCode::invalid_argument, "the report was moved from"});
  return *state_;
}

Result<void> Report::add(std::string_view name, std::string_view bytes) {
  return state().add(name, bytes);
}
void Report::add_note(std::string_view text) { state().notes.push_back(detail::json_string(text)); }
std::vector<std::string> Report::omissions() const { return state().omissions(); }
std::string Report::html() const { return state().html(); }

}  // namespace dynmsg
