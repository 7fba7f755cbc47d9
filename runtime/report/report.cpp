#include <dynmsg/report.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/explain.hpp>

#include "runtime/report/page/sources.hpp"
#include "runtime/report/page_data.hpp"

namespace dynmsg {
namespace detail {
namespace {

constexpr std::size_t longest_value = 256;
constexpr std::size_t longest_value_of_large_record = 64;

/// Which annotations of a record are shown: all above `depth`, and the first `quota` at it.
struct RowLimit {
  std::size_t depth = SIZE_MAX;
  std::size_t quota = 0;
};

/// The byte ranges of a record that the hex view has, in ascending order.
class HexRanges {
 public:
  explicit HexRanges(std::size_t& bytes_left) : bytes_left_(bytes_left) {}

  void add(std::size_t offset, std::size_t size) {
    size = std::min(size, bytes_left_);
    bytes_left_ -= size;
    if (size == 0) return;
    if (ranges_.empty() || ranges_.back().second != offset) ranges_.emplace_back(offset, offset);
    ranges_.back().second += size;
  }

  [[nodiscard]] const std::vector<ByteRange>& ranges() const { return ranges_; }

 private:
  std::size_t& bytes_left_;
  std::vector<ByteRange> ranges_;
};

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
    data_.add_node({.size = bytes.size(),
                    .content = Content::message,
                    .type = type_ ? type_->full_name() : "message"},
                   0, name);

    detail::RowLimit limit = choose_row_limit(bytes);
    const bool whole = bytes.size() <= bytes_left_;
    detail::HexRanges hex(bytes_left_);
    if (whole) hex.add(0, bytes.size());
    hex_is_partial_ |= !whole;
    const std::size_t longest =
        whole ? detail::longest_value : detail::longest_value_of_large_record;
    std::vector<std::size_t> path_sizes{0};
    bool shows_fault = false;
    const auto show = [&](const Annotation& annotation) {
      const std::size_t depth = annotation.depth;
      if (depth > limit.depth || (depth == limit.depth && limit.quota == 0)) {
        ++values_left_out_;
        return true;
      }
      if (depth == limit.depth) --limit.quota;
      --values_left_;
      path_sizes.resize(depth + 1);
      shows_fault |= annotation.fault.has_value();
      data_.add_node(annotation, depth + 1, annotation.path.substr(path_sizes.back()));
      path_sizes.push_back(annotation.path.size());
      const std::size_t head = annotation.value_offset - annotation.offset;
      const std::size_t body = annotation.content == Content::message ? 0 : detail::longest_value;
      if (!whole) hex.add(annotation.offset, std::min(annotation.size, head + body));
      return true;
    };
    Result<void> explained = annotate(bytes, show, longest);
    data_.add_bytes(bytes, hex.ranges());
    if (!explained && !shows_fault) {
      notes.push_back(
          fmt::format("Damaged: {}: {}", name, explained.error().with_hint("").to_string()));
    }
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
      all_notes.push_back("Shortened: " + omission + '.');
    }
    return fmt::format("{}{}{}", detail::page_before_data, data_.json(options_.title, all_notes),
                       detail::page_after_data);
  }

  std::vector<std::string> notes;

 private:
  Result<void> annotate(std::string_view bytes, const AnnotationVisitor& visit,
                        std::size_t longest_value) const {
    const ExplainOptions options{longest_value, options_.limits};
    return type_ ? explain(bytes, *type_, visit, options) : explain(bytes, visit, options);
  }

  [[nodiscard]] detail::RowLimit choose_row_limit(std::string_view bytes) const {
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
    detail::RowLimit limit{0, values_left_};
    while (limit.depth < counts.size() && counts[limit.depth] <= limit.quota) {
      limit.quota -= counts[limit.depth++];
    }
    return limit;
  }

  std::optional<MessageType> type_;
  ReportOptions options_;
  std::size_t values_left_;
  std::size_t bytes_left_;

  detail::PageData data_;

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
void Report::add_note(std::string_view text) { state().notes.emplace_back(text); }
std::vector<std::string> Report::omissions() const { return state().omissions(); }
std::string Report::html() const { return state().html(); }

}  // namespace dynmsg
