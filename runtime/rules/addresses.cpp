#include "runtime/rules/addresses.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>

#include "runtime/base/characters.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::rules {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The sets of characters that the grammars name, each as a bit.
enum CharacterSet : std::uint8_t {
  alphanumeric = 1,
  mailbox = 2,
  scheme = 4,
  unreserved = 8,
  host_name = 16,
  user_info = 32,
  path_or_query = 64,
  label = 128,
};

constexpr std::array<std::uint8_t, 256> character_sets = [] {
  std::array<std::uint8_t, 256> sets{};
  const auto add = [&](std::string_view letters, int bits) {
    for (const char letter : letters) {
      sets[static_cast<std::uint8_t>(letter)] |= static_cast<std::uint8_t>(bits);
    }
  };
  add("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 0xff);
  add(".!#$%&'*+/=?^_`{|}~-", mailbox);
  add("+-.", scheme);
  add("-", label);
  add("-._~", unreserved | host_name | user_info | path_or_query);
  add("!$&'()*+,;=", host_name | user_info | path_or_query);
  add(":", user_info | path_or_query);
  add("@/?", path_or_query);
  return sets;
}();

bool is_in(CharacterSet set, char letter) {
  return (character_sets[static_cast<std::uint8_t>(letter)] & set) != 0;
}

/// Where the run of the set's characters that starts at `at` ends.
std::size_t run_end(CharacterSet set, std::string_view text, std::size_t at = 0) {
  while (at < text.size() && is_in(set, text[at])) ++at;
  return at;
}

bool are_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return is_digit(letter); });
}

bool are_hex_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return digit_value(letter) < 16; });
}

/// A number without leading zeros.
std::optional<unsigned> read_decimal(std::string_view text, unsigned most) {
  if (text.empty() || text.size() > 5 || (text.size() > 1 && text[0] == '0')) return std::nullopt;
  unsigned number = 0;
  for (const char letter : text) {
    if (!is_digit(letter)) return std::nullopt;
    number = number * 10 + digit_value(letter);
  }
  return number <= most ? std::optional(number) : std::nullopt;
}

bool are_labels(std::string_view text) {
  for (std::size_t start = 0;;) {
    const std::size_t end = run_end(label, text, start);
    if (end == start || end - start > 63 || text[start] == '-' || text[end - 1] == '-') {
      return false;
    }
    if (end == text.size()) return true;
    if (text[end] != '.') return false;
    start = end + 1;
  }
}

__extension__ using AddressBits = unsigned __int128;

std::optional<AddressBits> read_ipv4(std::string_view text) {
  AddressBits bits = 0;
  for (int left = 3; left >= 0; --left) {
    const std::size_t dot = left > 0 ? text.find('.') : text.size();
    const auto octet = dot == nowhere ? std::nullopt : read_decimal(text.substr(0, dot), 255);
    if (!octet) return std::nullopt;
    bits = bits << 8 | *octet;
    if (left > 0) text.remove_prefix(dot + 1);
  }
  return bits;
}

/// Groups of 16 bits between single colons.
struct Groups {
  AddressBits bits = 0;
  int count = 0;
};

std::optional<Groups> read_groups(std::string_view text, bool may_end_in_ipv4) {
  Groups groups;
  if (text.empty()) return groups;
  while (groups.count < 8) {
    const std::size_t colon = text.find(':');
    const std::string_view group = text.substr(0, colon);
    if (const auto ipv4 = colon == nowhere && may_end_in_ipv4 ? read_ipv4(group) : std::nullopt) {
      return Groups{groups.bits << 32 | *ipv4, groups.count + 2};
    }
    if (group.empty() || group.size() > 4 || !are_hex_digits(group)) break;
    unsigned number = 0;
    for (const char letter : group) number = number * 16 + digit_value(letter);
    groups = {groups.bits << 16 | number, groups.count + 1};
    if (colon == nowhere) return groups;
    text.remove_prefix(colon + 1);
  }
  return std::nullopt;
}

std::optional<AddressBits> read_ipv6(std::string_view text) {
  const std::size_t gap = text.find("::");
  if (gap == nowhere) {
    const auto all = read_groups(text, true);
    return all && all->count == 8 ? std::optional(all->bits) : std::nullopt;
  }
  const auto before = read_groups(text.substr(0, gap), false);
  const auto after = read_groups(text.substr(gap + 2), true);
  if (!before || !after || before->count + after->count > 7) return std::nullopt;
  return (before->count == 0 ? 0 : before->bits << (16 * (8 - before->count))) | after->bits;
}

/// Whether the text is made of the set's characters and of escapes such as `%2F`.
bool is_escaped(CharacterSet set, std::string_view text) {
  for (std::size_t at = run_end(set, text); at < text.size(); at = run_end(set, text, at + 3)) {
    if (text[at] != '%' || text.size() - at < 3 || !are_hex_digits(text.substr(at + 1, 2))) {
      return false;
    }
  }
  return true;
}

/// Whether the escapes, which must be well-formed, stand for UTF-8.
bool escapes_utf8(std::string_view text) {
  for (std::size_t at = text.find('%'); at != nowhere; at = text.find('%', at)) {
    std::array<char, 4> bytes{};
    std::size_t size = 0;
    const auto wanted = [&] {
      return std::clamp<std::size_t>(
          static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(bytes[0]))), 1, 4);
    };
    for (; size < wanted() && at < text.size() && text[at] == '%'; at += 3) {
      bytes[size++] = static_cast<char>(digit_value(text[at + 1]) * 16 + digit_value(text[at + 2]));
    }
    if (cel::valid_prefix({bytes.data(), size}) != size) return false;
  }
  return true;
}

/// What a URI has between brackets.
bool is_ip_literal(std::string_view text) {
  if (text.starts_with('v')) {
    const std::size_t dot = text.find('.');
    return dot != nowhere && dot > 1 && are_hex_digits(text.substr(1, dot - 1)) &&
           dot + 1 < text.size() && run_end(user_info, text, dot) == text.size();
  }
  const std::size_t percent = text.find('%');
  if (!read_ipv6(text.substr(0, percent))) return false;
  if (percent == nowhere) return true;
  const std::string_view zone = text.substr(percent);
  return zone.size() > 3 && zone.starts_with("%25") && is_escaped(unreserved, zone) &&
         escapes_utf8(zone);
}

bool is_authority(std::string_view text) {
  if (const std::size_t at = text.find('@'); at != nowhere) {
    if (!is_escaped(user_info, text.substr(0, at))) return false;
    text.remove_prefix(at + 1);
  }
  std::size_t end = 0;
  if (text.starts_with('[')) {
    end = text.find(']');
    if (end == nowhere || !is_ip_literal(text.substr(1, end - 1))) return false;
    ++end;
  } else {
    end = std::min(text.find(':'), text.size());
    const std::string_view host = text.substr(0, end);
    if (!is_escaped(host_name, host) || !escapes_utf8(host)) return false;
  }
  return end == text.size() || (text[end] == ':' && are_digits(text.substr(end + 1)));
}

/// All that follows the scheme: an authority, a path, a query and a fragment, each optional.
bool is_hierarchy(std::string_view text) {
  if (text.starts_with("//")) {
    const auto ends = [](char letter) { return letter == '/' || letter == '?' || letter == '#'; };
    text.remove_prefix(2);
    const auto end = static_cast<std::size_t>(std::ranges::find_if(text, ends) - text.begin());
    if (!is_authority(text.substr(0, end))) return false;
    text.remove_prefix(end);
  }
  const std::size_t hash = text.find('#');
  return is_escaped(path_or_query, text.substr(0, hash)) &&
         (hash == nowhere || is_escaped(path_or_query, text.substr(hash + 1)));
}

}  // namespace

bool is_hostname(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  return text.size() <= 253 && are_labels(text) && !are_digits(text.substr(text.rfind('.') + 1));
}

bool is_email(std::string_view text) {
  const std::size_t at = run_end(mailbox, text);
  return at > 0 && at < text.size() && text[at] == '@' && are_labels(text.substr(at + 1));
}

bool is_ip(std::string_view text, std::int64_t version) {
  if ((version == 0 || version == 4) && read_ipv4(text)) return true;
  const std::size_t zone = text.find('%');
  return (version == 0 || version == 6) && (zone == nowhere || zone + 1 < text.size()) &&
         read_ipv6(text.substr(0, zone));
}

bool is_ip_prefix(std::string_view text, std::int64_t version, bool strict) {
  if (version == 0) return is_ip_prefix(text, 4, strict) || is_ip_prefix(text, 6, strict);
  const std::size_t slash = text.find('/');
  if (slash == nowhere || (version != 4 && version != 6)) return false;
  const unsigned width = version == 4 ? 32 : 128;
  const auto bits = (version == 4 ? read_ipv4 : read_ipv6)(text.substr(0, slash));
  const auto length = read_decimal(text.substr(slash + 1), width);
  return bits && length && (!strict || *length == width || *bits << (128 - width + *length) == 0);
}

bool is_host_and_port(std::string_view text, bool needs_port) {
  const auto is_host = [](std::string_view host) {
    if (!host.starts_with('[')) return is_hostname(host) || is_ip(host, 4);
    return host.ends_with(']') && is_ip(host.substr(1, host.size() - 2), 6);
  };
  const std::size_t colon = text.rfind(':');
  if (colon == nowhere || text.ends_with(']')) return !needs_port && is_host(text);
  return is_host(text.substr(0, colon)) && read_decimal(text.substr(colon + 1), 65535);
}

bool is_uri(std::string_view text) {
  const std::size_t colon = run_end(scheme, text);
  return colon < text.size() && text[colon] == ':' && is_in(alphanumeric, text[0]) &&
         !is_digit(text[0]) && is_hierarchy(text.substr(colon + 1));
}

bool is_uri_reference(std::string_view text) {
  // Only a scheme may put a colon in the first segment.
  const std::size_t first = text.find_first_of(":/?#");
  return first != nowhere && text[first] == ':' ? is_uri(text) : is_hierarchy(text);
}

}  // namespace dynmsg::detail::rules
