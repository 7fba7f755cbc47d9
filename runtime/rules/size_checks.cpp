#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <tuple>

#include "runtime/rules/native_check.hpp"

// The rules of whole lists and maps.

namespace dynmsg::detail::rules {
namespace {

/// An element, in a form that sorts. Sorting has no bad case, as a table of hashes would.
struct SortKey {
  std::uint64_t word;  ///< A number's bits, seconds, or the address of text.
  std::uint32_t size;  ///< Of text, or nanoseconds.
  QueryKind kind;

  [[nodiscard]] bool operator<(const SortKey& other) const {
    if (kind != other.kind || size != other.size) {
      return std::tie(kind, size) < std::tie(other.kind, other.size);
    }
    if (kind != QueryKind::string && kind != QueryKind::bytes) return word < other.word;
    return size != 0 && std::memcmp(std::bit_cast<const char*>(word),
                                    std::bit_cast<const char*>(other.word), size) < 0;
  }
};

/// `element(index)` gives a `QueryValue`.
template <class Element>
std::optional<bool> are_distinct(std::size_t size, Element element, QueryArena& arena) {
  if (size < 2) return true;
  std::array<SortKey, 256> nearby;
  const auto mark = cel::Storage::mark(arena);
  auto* const keys =
      size <= nearby.size()
          ? nearby.data()
          : static_cast<SortKey*>(cel::Storage::of(arena).allocate(size * sizeof(SortKey)));
  std::size_t count = 0;
  bool is_comparable = true;
  for (std::size_t index = 0; index < size; ++index) {
    QueryValue value = element(index);
    const QueryKind kind = value.kind();
    is_comparable = is_comparable && kind <= QueryKind::duration;
    if (kind == QueryKind::float64) {
      if (std::isnan(value.as<double>())) continue;
      if (value.as<double>() == 0) value = 0.0;
    }
    const auto words = cel::Values::view<cel::Values::Words>(value);
    keys[count++] = {words[0], cel::is_number(kind) ? 0 : static_cast<std::uint32_t>(words[1]),
                     kind};
  }
  std::sort(keys, keys + count);
  const auto is_repeated = [](const SortKey& left, const SortKey& right) {
    return !(left < right);
  };
  const bool is_distinct = std::adjacent_find(keys, keys + count, is_repeated) == keys + count;
  cel::Storage::rewind(arena, mark);
  return is_comparable ? std::optional(is_distinct) : std::nullopt;
}

class ListCheck final : public NativeCheck {
 public:
  ListCheck(StandardRules& rules, Field field) : sizes_(rules, "min_items", "max_items") {
    // Whether messages can be compared is for the type checker to say.
    if (field.kind() != FieldKind::message || rules.peek("unique") == Value(false)) {
      must_be_unique_ = rules.take_flag("unique");
    }
  }

  bool passes(const Value& value, Context& context) const override {
    const auto list = value.as<ListView>();
    const auto element = [&](std::size_t index) {
      return cel::from_single(list[index], cel::Form::plain);
    };
    return sizes_.holds(list.size()) &&
           (!must_be_unique_ || are_distinct(list.size(), element, context.frame.arena) == true);
  }

  bool passes_stored(const Cell& cell) const override {
    return sizes_.holds(cell.size) && !must_be_unique_;
  }

 private:
  SizeRange sizes_;
  bool must_be_unique_ = false;
};

class MapCheck final : public NativeCheck {
 public:
  explicit MapCheck(StandardRules& rules) : sizes_(rules, "min_pairs", "max_pairs") {}

  bool passes(const Value& value, Context& /*context*/) const override {
    return sizes_.holds(value.as<MapView>().size());
  }

 private:
  SizeRange sizes_;
};

}  // namespace

SizeRange::SizeRange(StandardRules& rules, std::string_view at_least, std::string_view at_most,
                     std::string_view exact) {
  least = rules.take(at_least).value_or(least).as<std::uint64_t>();
  most = rules.take(at_most).value_or(most).as<std::uint64_t>();
  if (const auto size = exact.empty() ? std::nullopt : rules.take(exact)) {
    least = std::max(least, size->as<std::uint64_t>());
    most = std::min(most, size->as<std::uint64_t>());
  }
}

CheckPointer make_size_check(StandardRules& rules, Field field) {
  if (field.is_map()) return std::make_unique<MapCheck>(rules);
  return std::make_unique<ListCheck>(rules, field);
}

std::optional<bool> is_unique(const QueryValue& list, QueryArena& arena) {
  return are_distinct(
      list.size(), [&](std::size_t index) { return cel::element_at(list, index); }, arena);
}

}  // namespace dynmsg::detail::rules
