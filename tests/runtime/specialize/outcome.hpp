#pragma once

#include <string>
#include <string_view>

#include <dynmsg/dynmsg.hpp>

namespace dynmsg::test {

/// All that a user can see of parsing the bytes and writing them again, which machine code must not
/// change. `limits` bind the writing.
inline std::string outcome(const MessageType& type, std::string_view bytes,
                           const ParseOptions& options, const Limits& limits = {}) {
  const Result<DynamicMessage> message = type.parse(bytes, options);
  if (!message) return message.error().to_string();
  std::string seen = message->canonical_bytes();
  for (const bool allow_partial : {false, true}) {
    const Result<std::string> written = message->serialize({allow_partial, limits});
    seen += "\n" + (written ? *written : written.error().to_string());
  }
  return fmt::format("{}\n{} {}", seen, message->serialized_size(), message->hash());
}

}  // namespace dynmsg::test
