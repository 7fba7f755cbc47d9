#include "runtime/arrow/array_type.hpp"

#include <array>
#include <charconv>
#include <optional>
#include <utility>

namespace dynmsg::detail::arrow {
namespace {

/// Takes an integer, and a comma after it, from the front of `text`.
std::optional<int> take_parameter(std::string_view& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (text.starts_with(',')) text.remove_prefix(1);
  return number;
}

/// From "precision,scale" or "precision,scale,bits".
ArrayType decimal_type(std::string_view parameters) {
  const std::optional<int> precision = take_parameter(parameters);
  const std::optional<int> scale = take_parameter(parameters);
  const int bits = take_parameter(parameters).value_or(128);
  if (!precision || !scale || *scale < -1000 || *scale > 1000) return {};
  if (bits != 32 && bits != 64 && bits != 128 && bits != 256) return {};
  return {Content::decimal, static_cast<std::size_t>(bits / 8), Extent::none, *scale};
}

ArrayType fixed_size_type(Content content, std::string_view parameter) {
  const int size = take_parameter(parameter).value_or(-1);
  if (size < 0) return {};
  return {content, static_cast<std::size_t>(size), Extent::fixed};
}

}  // namespace

ArrayType ArrayType::of(std::string_view format) {
  using enum Content;
  using enum Extent;
  static constexpr auto plain = std::to_array<std::pair<std::string_view, ArrayType>>({
      {"n", {null}},
      {"b", {boolean}},
      {"c", {signed_integer, 1}},
      {"s", {signed_integer, 2}},
      {"i", {signed_integer, 4}},
      {"l", {signed_integer, 8}},
      {"C", {unsigned_integer, 1}},
      {"S", {unsigned_integer, 2}},
      {"I", {unsigned_integer, 4}},
      {"L", {unsigned_integer, 8}},
      {"e", {floating, 2}},
      {"f", {floating, 4}},
      {"g", {floating, 8}},
      {"tin", {interval, 16, none, 9}},
      {"u", {string, 4, offsets}},
      {"U", {string, 8, offsets}},
      {"vu", {string, 16, views}},
      {"z", {binary, 4, offsets}},
      {"Z", {binary, 8, offsets}},
      {"vz", {binary, 16, views}},
      {"+l", {list, 4, offsets}},
      {"+L", {list, 8, offsets}},
      {"+vl", {list, 4, views}},
      {"+vL", {list, 8, views}},
      {"+m", {list, 4, offsets}},
      {"+s", {structure}},
  });
  for (const auto& [name, type] : plain) {
    if (name == format) return type;
  }
  if (format.starts_with("d:")) return decimal_type(format.substr(2));
  if (format.starts_with("w:")) return fixed_size_type(binary, format.substr(2));
  if (format.starts_with("+w:")) return fixed_size_type(list, format.substr(3));
  if (format.size() >= 3 && (format.starts_with("ts") || format.starts_with("tD"))) {
    const std::size_t unit = std::string_view("smun").find(format[2]);
    if (unit < 4)
      return {format[1] == 's' ? timestamp : duration, 8, none, 3 * static_cast<int>(unit)};
  }
  return {};
}

std::int64_t ArrayType::buffer_count() const noexcept {
  if (content == Content::null) return 0;
  if (content == Content::structure) return 1;
  if (content == Content::list)
    return extent == Extent::fixed ? 1 : extent == Extent::views ? 3 : 2;
  return is_text() && extent != Extent::fixed ? 3 : 2;
}

std::string_view ArrayType::plural() const noexcept {
  // In the order of `Content`.
  constexpr std::array names{"values",  "nulls",    "bools",      "integers",  "integers",
                             "floats",  "decimals", "timestamps", "durations", "intervals",
                             "strings", "bytes",    "lists",      "structs"};
  return names[static_cast<std::size_t>(content)];
}

}  // namespace dynmsg::detail::arrow
