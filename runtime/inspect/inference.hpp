#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/wire.hpp>

// What bytes look like when no type says what they are.

namespace dynmsg::detail {

enum class InferredKind : std::uint8_t { message, text, varints, floats, doubles, bytes };

/// Zero, infinite, the usual NaN, or of a size that measured things have. Few integers pass.
[[nodiscard]] bool looks_like_float(std::uint64_t raw, WireType wire_type);
/// `cut` says that the end of the bytes is missing.
[[nodiscard]] bool looks_like(InferredKind kind, std::string_view bytes, bool cut);

/// What all the values of one field look like, and so on for the fields inside them. Values that
/// are seen together settle much that one alone leaves open.
class Pattern {
 public:
  /// For one length-delimited value, with `levels` of nesting to spare.
  [[nodiscard]] static Pattern of_value(std::string_view bytes, std::size_t levels, bool cut);
  /// For bytes that are known to be a message.
  [[nodiscard]] static Pattern of_message(std::string_view bytes, std::size_t levels);

  [[nodiscard]] InferredKind kind() const noexcept { return kind_; }
  /// Null if no such field was seen.
  [[nodiscard]] const Pattern* part(const UnknownField& field) const noexcept;

 private:
  using Samples = std::vector<std::string_view>;
  void learn_parts(const Samples& messages, std::size_t levels);

  std::uint32_t tag_ = 0;
  InferredKind kind_ = InferredKind::message;
  std::vector<Pattern> parts_;  ///< Ascending by tag.
};

}  // namespace dynmsg::detail
