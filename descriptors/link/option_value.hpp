#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <dynmsg/options.hpp>

#include "descriptors/link/option_bytes.hpp"
#include "descriptors/link/resolver.hpp"
#include "descriptors/source/tokenizer.hpp"
#include "runtime/base/definitions.hpp"

// An option's value, from its tokens. The engine's text parser would not do: here names
// are relative, tokens are those of `.proto` source, and the bytes must be laid out as protoc's.

namespace dynmsg::detail {

/// Options are read back with the default limits.
inline constexpr int max_option_nesting = Limits{}.max_depth;

/// Its calls throw `SyntaxError`.
class OptionValueReader {
 public:
  /// `resolver` must outlive this.
  OptionValueReader(Resolver& resolver, bool is_strict)
      : resolver_(resolver), is_strict_(is_strict) {}

  /// Reads all of the text as a value of a field that lies `depth` messages deep.
  [[nodiscard]] OptionValue read(const FieldDef& field, std::string_view text, int depth);
  /// The extension of `type` that the name means in `scope`, or null.
  [[nodiscard]] const FieldDef* find_extension(const MessageDef& type, std::string_view name,
                                               std::string_view scope);

 private:
  OptionValue value(const FieldDef& field, int depth);
  std::uint64_t number(const FieldDef& field);
  std::uint64_t enum_number(const FieldDef& field);
  std::vector<OptionValue> message(const MessageDef& type, int depth);
  void member(const MessageDef& type, std::vector<OptionValue>& members, int depth);
  /// Null if the name is that of an `Any`'s payload, which is then read too.
  const FieldDef* bracketed_member(const MessageDef& type, std::vector<OptionValue>& members,
                                   int depth);
  void skip_value();
  static void check_members(const MessageDef& type, std::vector<OptionValue>& members);

  Resolver& resolver_;
  bool is_strict_;
  Tokenizer tokens_{""};
  std::string buffer_;
};

}  // namespace dynmsg::detail
