#pragma once

#include <cstdint>
#include <string_view>

// The grammars of addresses, as protovalidate defines them. None of these allocates.

namespace dynmsg::detail::rules {

/// Labels of letters, digits and inner hyphens. The last is no number, and a dot may follow it.
[[nodiscard]] bool is_hostname(std::string_view text);
/// As the HTML standard has it.
[[nodiscard]] bool is_email(std::string_view text);
/// `version` is 4, 6, or 0 for either. An IPv6 address may have a zone.
[[nodiscard]] bool is_ip(std::string_view text, std::int64_t version = 0);
/// An address, a slash and a length. If `strict`, the bits after that length must be zero.
[[nodiscard]] bool is_ip_prefix(std::string_view text, std::int64_t version, bool strict);
[[nodiscard]] bool is_host_and_port(std::string_view text, bool needs_port);
/// These two follow RFC 3986, with the zones of RFC 6874.
[[nodiscard]] bool is_uri(std::string_view text);
[[nodiscard]] bool is_uri_reference(std::string_view text);

}  // namespace dynmsg::detail::rules
