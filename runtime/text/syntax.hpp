#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/base/definitions.hpp"

// Where the fields and values of a text stand, for edits that keep the rest of it.

namespace dynmsg::detail {

/// Byte offsets in the text.
struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t separator_end = 0;  ///< After the `,` or `;` that follows, or else `end`.

  [[nodiscard]] bool has_separator() const noexcept { return separator_end != end; }
};

struct TextField;

/// A scalar, a block with its brackets, or the whole text.
struct TextValue : TextSpan {
  std::vector<TextField> fields;
};

/// A name with its one value, or with its list of values in square brackets.
struct TextField : TextSpan {
  enum class Kind : std::uint8_t {
    named,
    numbered,  ///< A known field that is given by number. Its values are not listed.
    unknown,
    reserved,
    payload,  ///< Of an expanded `Any`.
  };

  Kind kind = Kind::named;
  bool is_bracketed_list = false;
  const FieldDef* field = nullptr;
  std::vector<TextValue> values;
};

/// `from_text` must accept the text, which has no byte-order mark.
[[nodiscard]] TextValue read_text_syntax(const MessageDef& type, std::string_view text);

}  // namespace dynmsg::detail
