#include "runtime/remote/endpoint.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/record_writer.hpp>

namespace dynmsg::remote {
namespace {

/// A shorter value of a header is no credential, and would match ordinary words.
constexpr std::size_t shortest_secret = 6;

constexpr auto protocol_headers = std::to_array<std::string_view>(
    {"connection", "content-length", "content-type", "expect", "grpc-accept-encoding",
     "grpc-encoding", "grpc-timeout", "keep-alive", "te", "transfer-encoding", "upgrade"});

bool has_only(std::string_view text, std::string_view punctuation) {
  return std::all_of(text.begin(), text.end(), [&](char each) {
    return (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
           (each >= 'A' && each <= 'Z') || punctuation.find(each) != std::string_view::npos;
  });
}

[[noreturn]] void refuse_argument(std::string message, std::string hint = {}) {
  throw Exception({ErrorCode::invalid_argument, std::move(message), {}, std::move(hint)});
}

bool is_host_and_port(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    std::uint16_t port = 0;
    const char* end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data() + colon + 1, end, port);
    if (fault != std::errc() || stop != end || port == 0) return false;
    text = text.substr(0, colon);
  }
  if (text.size() > 2 && text.starts_with('[') && text.ends_with(']')) {
    return has_only(text.substr(1, text.size() - 2), ":.");
  }
  return !text.empty() && has_only(text, "-._");
}

void check_header(const Header& header) {
  if (header.name.empty() || !has_only(header.name, "-._")) {
    refuse_argument("a header's name must be of letters, digits, hyphens, dots and underscores");
  }
  if (std::count(protocol_headers.begin(), protocol_headers.end(), header.name) > 0) {
    refuse_argument(fmt::format("the header {} is set by the protocol", header.name));
  }
  if (std::any_of(header.value.begin(), header.value.end(),
                  [](char each) { return each < ' ' || each > '~'; })) {
    refuse_argument(
        fmt::format("the value of the header {} must be printable ASCII on one line", header.name));
  }
}

void check_readable(const std::filesystem::path& path) {
  if (path.empty() || ::access(path.c_str(), R_OK) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw Exception({ErrorCode::io, "cannot read the file for TLS: " + cause, {.file = path}});
}

}  // namespace

Endpoint::Endpoint(Protocol protocol, std::string_view address, RemoteOptions options)
    : options_(std::move(options)) {
  read_address(protocol, address);
  for (Header& header : options_.headers) {
    header.name = lower_case(header.name);
    header.value.erase(header.value.find_last_not_of(' ') + 1);
    header.value.erase(0, header.value.find_first_not_of(' '));
    check_header(header);
  }
  add_basic_auth();
  for (const auto& [name, value] : options_.headers) {
    // The token of "Bearer TOKEN" may come back alone.
    for (const std::string& secret : {value, value.substr(value.rfind(' ') + 1)}) {
      if (secret.size() >= shortest_secret) secrets_.push_back(secret);
    }
  }
  std::sort(secrets_.begin(), secrets_.end(),
            [](const auto& left, const auto& right) { return left.size() > right.size(); });

  if (options_.timeout.count() < 0) refuse_argument("the timeout is negative");
  if (!options_.key_file.empty() && options_.certificate_file.empty()) {
    refuse_argument("a client key needs its certificate");
  }
  check_readable(options_.ca_file);
  check_readable(options_.certificate_file);
  check_readable(options_.key_file);
}

void Endpoint::read_address(Protocol protocol, std::string_view address) {
  const bool is_grpc = protocol == Protocol::grpc;
  const auto require = [&](bool holds) {
    if (holds) return;
    if (is_grpc) refuse_argument("the address must be grpc://HOST:PORT, or grpcs://HOST:PORT");
    refuse_argument("the registry's URL must be http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH]",
                    "percent-encode any other punctuation, such as %2F for a slash in a password");
  };
  const std::size_t scheme_size = address.find("://");
  require(scheme_size != std::string_view::npos);
  const std::string scheme = lower_case(address.substr(0, scheme_size));
  const std::string plain_scheme = is_grpc ? "grpc" : "http";
  require(scheme == plain_scheme || scheme == plain_scheme + 's');

  address.remove_prefix(scheme_size + 3);
  while (address.ends_with('/')) address.remove_suffix(1);
  std::string_view host = address.substr(0, address.find('/'));
  const std::string_view path = address.substr(host.size());
  if (const std::size_t at = host.rfind('@'); at != std::string_view::npos && !is_grpc) {
    options_.basic_auth = percent_decoded(host.substr(0, at));
    host.remove_prefix(at + 1);
  }
  require(is_host_and_port(host) && (is_grpc ? path.empty() : has_only(path, "-._~/%:")));
  name_ = fmt::format("{}://{}{}", scheme, host, path);
  url_ = fmt::format("{}://{}{}", scheme == plain_scheme ? "http" : "https", host, path);
}

void Endpoint::add_basic_auth() {
  const std::string& credentials = options_.basic_auth;
  if (credentials.empty()) return;
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) refuse_argument("the credentials must be USER:PASSWORD");
  for (const Header& header : options_.headers) {
    if (header.name == "authorization") {
      refuse_argument("there is both a password and an authorization header", "give only one");
    }
  }
  if (colon + 1 < credentials.size()) secrets_.push_back(credentials.substr(colon + 1));
  std::string line;
  RecordWriter base64 = RecordWriter::to_bytes(line, {.framing = Framing::base64});
  base64.write(credentials).value();
  base64.finish().value();
  options_.headers.push_back({"authorization", "Basic " + line.substr(0, line.find('\n'))});
}

std::string Endpoint::redacted(std::string_view text) const {
  std::string result;
  while (!text.empty()) {
    const auto secret =
        std::find_if(secrets_.begin(), secrets_.end(),
                     [&](const std::string& each) { return text.starts_with(each); });
    result += secret == secrets_.end() ? text.substr(0, 1) : "[redacted]";
    text.remove_prefix(secret == secrets_.end() ? 1 : secret->size());
  }
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& each : result) {
    if (each >= 'A' && each <= 'Z') each = static_cast<char>(each - 'A' + 'a');
  }
  return result;
}

std::string percent_encoded(std::string_view text) {
  std::string result;
  for (const char each : text) {
    result += has_only({&each, 1}, "-._~")
                  ? std::string(1, each)
                  : fmt::format("%{:02X}", static_cast<unsigned char>(each));
  }
  return result;
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* digits = text.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return result;
}

}  // namespace dynmsg::remote
