#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "runtime/query/value/text.hpp"
#include "runtime/rules/addresses.hpp"
#include "runtime/rules/native_check.hpp"
#include "runtime/rules/pattern.hpp"

// The rules of strings and bytes.

namespace dynmsg::detail::rules {
namespace {

/// Whether the 16 bytes at `at` are hexadecimal digits, but for hyphens where `shape` has them.
bool has_hex_shape(std::string_view text, std::string_view shape, std::size_t at) {
  using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
  Bytes given;
  Bytes wanted;
  std::memcpy(&given, text.data() + at, sizeof given);
  std::memcpy(&wanted, shape.data() + at, sizeof wanted);
  const auto is_hex = (given - '0' < 10) | ((given | 0x20) - 'a' < 6);
  const auto fits = (is_hex & (wanted != '-')) | ((given == '-') & (wanted == '-'));
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &fits, sizeof words);
  return (words[0] & words[1]) == UINT64_MAX;
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view shape = "00000000-0000-0000-0000-000000000000";
  return text.size() == shape.size() && has_hex_shape(text, shape, 0) &&
         has_hex_shape(text, shape, 16) && has_hex_shape(text, shape, 20);
}

bool is_trimmed_uuid(std::string_view text) {
  constexpr std::string_view shape = "00000000000000000000000000000000";
  return text.size() == shape.size() && has_hex_shape(text, shape, 0) &&
         has_hex_shape(text, shape, 16);
}

/// A rule that is a flag, and what it asks for.
struct TextFormat {
  std::string_view rule;
  bool (*test)(std::string_view);
};

template <int Version, bool Strict>
bool is_prefix_of(std::string_view text) {
  return is_ip_prefix(text, Version, Strict);
}

template <std::size_t... Sizes>
bool has_size(std::string_view bytes) {
  return ((bytes.size() == Sizes) || ...);
}

constexpr TextFormat string_formats[] = {
    {"email", is_email},
    {"hostname", is_hostname},
    {"ip", [](std::string_view text) { return is_ip(text); }},
    {"ipv4", [](std::string_view text) { return is_ip(text, 4); }},
    {"ipv6", [](std::string_view text) { return is_ip(text, 6); }},
    {"uri", is_uri},
    {"uri_ref", is_uri_reference},
    {"address", [](std::string_view text) { return is_hostname(text) || is_ip(text); }},
    {"uuid", is_uuid},
    {"tuuid", is_trimmed_uuid},
    {"ip_with_prefixlen", is_prefix_of<0, false>},
    {"ipv4_with_prefixlen", is_prefix_of<4, false>},
    {"ipv6_with_prefixlen", is_prefix_of<6, false>},
    {"ip_prefix", is_prefix_of<0, true>},
    {"ipv4_prefix", is_prefix_of<4, true>},
    {"ipv6_prefix", is_prefix_of<6, true>},
    {"host_and_port", [](std::string_view text) { return is_host_and_port(text, true); }},
};

constexpr TextFormat bytes_formats[] = {
    {"ip", has_size<4, 16>}, {"ipv4", has_size<4>}, {"ipv6", has_size<16>}, {"uuid", has_size<16>}};

class TextCheck final : public NativeCheck {
 public:
  TextCheck(StandardRules& rules, bool is_bytes)
      : is_bytes_(is_bytes),
        choices_(rules, [](const Value& value) { return value.as<std::string_view>(); }) {
    (is_bytes ? bytes_ : characters_) = SizeRange(rules, "min_len", "max_len", "len");
    if (!is_bytes) bytes_ = SizeRange(rules, "min_bytes", "max_bytes", "len_bytes");
    const auto take_text = [&](std::string_view name) {
      const auto rule = rules.take(name);
      has_parts_ = has_parts_ || rule;
      return rule ? std::optional(rule->as<std::string_view>()) : std::nullopt;
    };
    prefix_ = take_text("prefix").value_or("");
    suffix_ = take_text("suffix").value_or("");
    needed_ = take_text("contains").value_or("");
    refused_ = take_text("not_contains");
    if (const auto rule = rules.take("pattern")) pattern_.emplace(rule->as<std::string_view>());
    for (const TextFormat& format :
         is_bytes ? std::span<const TextFormat>(bytes_formats) : string_formats) {
      if (format_ == nullptr && rules.take_flag(format.rule)) format_ = format.test;
    }
  }

  bool passes(const Value& value, Context& context) const override {
    const auto text = value.as<std::string_view>();
    return has_allowed_length(text) && has_allowed_content(text) &&
           (!pattern_ || ((!is_bytes_ || cel::valid_prefix(text) == text.size()) &&
                          pattern_->matches(text, context.frame)));
  }

  bool passes_stored(const Cell& cell) const override { return passes_text(cell.text()); }

  bool passes_all(const ListView& list) const override {
    for (std::size_t index = 0; index < list.size(); ++index) {
      if (!passes_text(list[index].as<std::string_view>())) return false;
    }
    return true;
  }

 private:
  [[nodiscard, gnu::always_inline]] bool passes_text(std::string_view text) const {
    return (!pattern_ || pattern_->matches_greedily(text)) && has_allowed_length(text) &&
           has_allowed_content(text);
  }

  [[nodiscard, gnu::always_inline]] bool has_allowed_content(std::string_view text) const {
    return (!has_parts_ || has_parts(text)) && (choices_.allows_all() || is_chosen(text)) &&
           (format_ == nullptr || format_(text));
  }

  [[nodiscard, gnu::noinline]] bool is_chosen(std::string_view text) const {
    return choices_.allows(text);
  }

  [[nodiscard, gnu::always_inline]] bool has_allowed_length(std::string_view text) const {
    if (!bytes_.holds(text.size())) return false;
    // The size settles it for most: there is a character at the start, and none is under a byte.
    if (text.size() <= characters_.most &&
        characters_.least <= std::min<std::size_t>(text.size(), 1)) {
      return true;
    }
    return characters_.holds(cel::count_characters(text));
  }

  [[nodiscard, gnu::noinline]] bool has_parts(std::string_view text) const {
    return text.starts_with(prefix_) && text.ends_with(suffix_) && contains_text(text, needed_) &&
           !(refused_ && contains_text(text, *refused_));
  }

  bool is_bytes_;
  bool has_parts_ = false;
  SizeRange bytes_;
  SizeRange characters_;
  bool (*format_)(std::string_view) = nullptr;
  Choices<std::string_view> choices_;
  std::optional<Pattern> pattern_;
  std::string_view prefix_;
  std::string_view suffix_;
  std::string_view needed_;
  std::optional<std::string_view> refused_;
};

}  // namespace

CheckPointer make_text_check(StandardRules& rules, bool is_bytes) {
  return std::make_unique<TextCheck>(rules, is_bytes);
}

bool contains_text(std::string_view text, std::string_view part) {
  return part.empty() || (part.size() <= text.size() &&
                          memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
}

}  // namespace dynmsg::detail::rules
