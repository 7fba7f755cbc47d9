#include <dynmsg/diff.hpp>

#include <deque>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/diff/differ.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// The records of one stream that have been read and not yet dealt with.
class Window {
 public:
  Window(const MessageType& type, const RecordSource& source) : source_(source), scratch_(type) {}

  Result<void> fill(std::size_t most_bytes, DiffRules& rules) {
    while (!ended_ && (records_.empty() || bytes_ < most_bytes)) {
      const Result<bool> more = source_(scratch_);
      if (!more) return more.error();
      ended_ = !*more;
      if (*more) bytes_ += records_.emplace_back(scratch_).space_used();
    }
    roots_.clear();
    for (const DynamicMessage& record : records_) {
      rules.learn(Access::source(record));
      roots_.push_back(Access::source(record).data);
    }
    return {};
  }

  void drop(std::size_t count) {
    for (dropped_ += count; count > 0; --count) {
      bytes_ -= records_.front().space_used();
      records_.pop_front();
    }
  }

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::size_t size() const { return records_.size(); }
  [[nodiscard]] Elements elements() {
    const Cell list{{.items = reinterpret_cast<std::byte*>(roots_.data())},
                    static_cast<std::uint32_t>(roots_.size()),
                    0};
    return {FieldKind::message, Access::source(scratch_).type, list, {}};
  }
  [[nodiscard]] Source record(std::size_t at) const {
    return at == absent ? Source{} : Access::source(records_[at]);
  }
  [[nodiscard]] std::uint64_t number(std::size_t at) const {
    return at == absent ? 0 : dropped_ + at + 1;
  }

 private:
  const RecordSource& source_;
  DynamicMessage scratch_;
  std::deque<DynamicMessage> records_;
  std::vector<const Message*> roots_;
  std::size_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
  bool ended_ = false;
};

/// Records after the last pair may find their partners in the next window. This takes back their
/// edits, and returns how many records of each side are settled.
Both<std::size_t> hold_back_tail(std::vector<Edit>& edits, Both<std::size_t> sizes) {
  Both<std::size_t> settled = sizes;
  auto end = edits.end();
  for (; end != edits.begin(); --end) {
    const std::size_t side = end[-1][0] == absent ? 1 : 0;
    if (end[-1][1 - side] != absent || end[-1][side] + 1 != settled[side]) break;
    --settled[side];
  }
  if (settled == Both<std::size_t>{}) return sizes;
  edits.erase(end, edits.end());
  return settled;
}

Result<void> diff_windows(Both<Window>& windows, std::size_t most_bytes, DiffRules& rules,
                          const DifferenceVisitor& visit) {
  Differ differ(rules, visit);
  for (bool last = false; !last; rules.forget()) {
    for (Window& window : windows) {
      if (auto filled = window.fill(most_bytes, rules); !filled) return filled;
    }
    last = windows[0].ended() && windows[1].ended();
    std::vector<Edit> edits =
        differ.align({windows[0].elements(), windows[1].elements()}, rules.of_records());
    Both<std::size_t> settled{windows[0].size(), windows[1].size()};
    if (!last) settled = hold_back_tail(edits, settled);
    for (const auto [before, after] : edits) {
      if (!differ.records({windows[0].record(before), windows[1].record(after)},
                          {windows[0].number(before), windows[1].number(after)})) {
        return {};
      }
    }
    for (const std::size_t side : {0U, 1U}) windows[side].drop(settled[side]);
  }
  return {};
}

template <class Walk>
Result<void> with_rules(const MessageDef& type, const DiffOptions& options, Walk&& walk) {
  Result<DiffRules> rules = DiffRules::make(type, options);
  if (!rules) return rules.error();
  if (rules->of_records().ignored) return {};
  try {
    return walk(*rules);
  } catch (const NestedTooDeep&) {
    return Error(ErrorCode::limit_exceeded,
                 fmt::format("diff cannot look deeper than {} levels", depth_ceiling));
  }
}

std::string place_text(std::uint64_t record, const std::string& path) {
  if (record == 0) return path;
  return fmt::format("record {}{}{}", record, path.empty() ? "" : ", ", path);
}

std::string value_text(const Difference& difference, const Value& value) {
  if (difference.unknown_number == 0) return to_string(value);
  switch (difference.unknown_wire_type) {
    case WireType::fixed32: return fmt::format("{:#010x}", value.as<std::uint64_t>());
    case WireType::fixed64: return fmt::format("{:#018x}", value.as<std::uint64_t>());
    case WireType::group: return "group " + to_string(value);
    default: return to_string(value);
  }
}

}  // namespace
}  // namespace detail

using detail::Access;

std::string Difference::to_string() const {
  std::string place = detail::place_text(record, path);
  const auto add = [&](const std::string& part) { place += (place.empty() ? "" : ", ") + part; };
  if (payload_path) add(payload_path->empty() ? "unpacked" : "unpacked " + *payload_path);
  if (unknown_number != 0) add(fmt::format("unknown field {}", unknown_number));

  std::string line = fmt::format("{} {}: ", "+-~"[static_cast<std::size_t>(change)], place);
  if (before) line += detail::value_text(*this, *before);
  if (before && after) line += " -> ";
  if (after) line += detail::value_text(*this, *after);
  if (old_record != 0 || !old_path.empty()) {
    line += fmt::format("  (was {})", detail::place_text(old_record, old_path));
  }
  return detail::printable(line);
}

Result<void> for_each_difference(MessageArg before, MessageArg after,
                                 const DifferenceVisitor& visit, const DiffOptions& options) {
  const detail::Both<detail::Source> roots{Access::source(before), Access::source(after)};
  if (!detail::same_type(*roots[0].type, *roots[1].type)) {
    const bool same_name = roots[0].type->full_name == roots[1].type->full_name;
    return Error(ErrorCode::type_mismatch,
                 fmt::format("cannot compare {} with {}", roots[0].type->full_name,
                             same_name ? "another version of it" : roots[1].type->full_name),
                 {}, same_name ? "convert_to carries a message to another version" : "");
  }
  return detail::with_rules(*roots[0].type, options, [&](detail::DiffRules& rules) {
    for (const detail::Source root : roots) rules.learn(root);
    static_cast<void>(detail::Differ(rules, visit).run(roots));
    return Result<void>();
  });
}

Result<std::vector<Difference>> diff(MessageView before, MessageView after,
                                     const DiffOptions& options) {
  std::vector<Difference> differences;
  const auto keep = [&](const Difference& difference) {
    differences.push_back(difference);
    return true;
  };
  if (const auto done = for_each_difference(before, after, keep, options); !done)
    return done.error();
  return differences;
}

Result<void> diff_records(const MessageType& type, const RecordSource& before,
                          const RecordSource& after, const DifferenceVisitor& visit,
                          const DiffOptions& options) {
  return detail::with_rules(Access::def(type), options, [&](detail::DiffRules& rules) {
    detail::Both<detail::Window> windows{detail::Window(type, before), detail::Window(type, after)};
    const std::size_t most_bytes = rules.of_records().any_order ? SIZE_MAX : options.window;
    return detail::diff_windows(windows, most_bytes, rules, visit);
  });
}

}  // namespace dynmsg
