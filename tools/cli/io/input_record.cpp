#include "io/input_record.hpp"

#include "hints/advice.hpp"
#include "hints/wrong_type.hpp"

namespace dynmsg::cli {

std::string InputRecord::name() const {
  return framing == Framing::single ? *file : *file + ':' + std::to_string(number);
}

Error InputRecord::place(const Error& error) const {
  return locate(with_advice(error, bytes, format, framing)).with_file(*error_name);
}

Result<void> InputRecord::try_decode(DynamicMessage& message) const {
  auto decoded = dynmsg::decode(message, bytes, format, *options);
  if (!decoded) return place(decoded.error());
  return decoded;
}

std::optional<Error> InputRecord::decode(DynamicMessage& message) const {
  if (const Result<void> decoded = try_decode(message); !decoded) {
    throw Exception(with_better_type(decoded.error(), message.type(), bytes, format));
  }
  if (!tests_type) return std::nullopt;
  std::optional<Error> doubt = doubt_about_framing(message, bytes, framing);
  if (!doubt) doubt = doubt_about_type(message, bytes);
  if (!doubt) return std::nullopt;
  return locate(*doubt).with_file(*error_name);
}

}  // namespace dynmsg::cli
