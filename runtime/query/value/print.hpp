#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/query/value/value.hpp"

namespace dynmsg::detail::cel {

/// The name of a value's type. It lives as long as a message's schema.
[[nodiscard]] std::string_view type_name(const QueryValue& value);

/// A bool, number, string, time, type or null, as CEL's `string()` gives it.
void append_plain(std::string& out, const QueryValue& value);

/// A short form for an error's message.
[[nodiscard]] std::string excerpt(const QueryValue& value);

/// JSON by CEL's rules, under which enums are numbers and keys must be strings.
[[nodiscard]] Result<void> append_strict_json(std::string& out, const QueryValue& value,
                                              std::size_t max_size);

}  // namespace dynmsg::detail::cel
