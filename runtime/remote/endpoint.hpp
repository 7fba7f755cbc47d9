#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/remote.hpp>

namespace dynmsg::remote {

enum class Protocol : std::uint8_t { grpc, http };

/// A server's address and the options for it, all checked.
class Endpoint {
 public:
  /// Throws an error that repeats neither the address nor a header's value.
  Endpoint(Protocol protocol, std::string_view address, RemoteOptions options);

  /// The address as errors give it, without user and password.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// In HTTP's scheme, with no slash at its end.
  [[nodiscard]] const std::string& url() const { return url_; }
  /// Names of headers are in lower case, and basic authentication is among them.
  [[nodiscard]] const RemoteOptions& options() const { return options_; }
  /// Text from the server, without the credentials that it may repeat.
  [[nodiscard]] std::string redacted(std::string_view text) const;

 private:
  void read_address(Protocol protocol, std::string_view address);
  void add_basic_auth();

  std::string name_;
  std::string url_;
  RemoteOptions options_;
  std::vector<std::string> secrets_;
};

[[nodiscard]] std::string lower_case(std::string_view text);
/// Leaves only letters, digits and `-._~` as they are.
[[nodiscard]] std::string percent_encoded(std::string_view text);
/// A faulty escape stays as it is.
[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace dynmsg::remote
