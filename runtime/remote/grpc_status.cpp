#include "runtime/remote/grpc_status.hpp"

#include <array>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/format.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/pasted.hpp>

namespace dynmsg {

std::string_view GrpcStatus::code_name() const noexcept {
  constexpr auto names = std::to_array<std::string_view>(
      {"OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND",
       "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
       "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS",
       "UNAUTHENTICATED"});
  const bool is_known = code >= 0 && code < std::ssize(names);
  return names[static_cast<std::size_t>(is_known ? code : remote::grpc_code::unknown)];
}

namespace remote {
namespace {

// Fields that are missing here still show, by number.
constexpr std::string_view standard_details = R"(
  syntax = "proto3";
  package google.rpc;
  import "google/protobuf/duration.proto";
  message Status {
    message Detail { string type_url = 1; bytes value = 2; }
    message Unknown {}
    repeated Detail details = 3;
  }
  message BadRequest {
    message FieldViolation {
      string field = 1; string description = 2; string reason = 3;
      LocalizedMessage localized_message = 4;
    }
    repeated FieldViolation field_violations = 1;
  }
  message DebugInfo { repeated string stack_entries = 1; string detail = 2; }
  message ErrorInfo { string reason = 1; string domain = 2; map<string, string> metadata = 3; }
  message Help { message Link { string description = 1; string url = 2; } repeated Link links = 1; }
  message LocalizedMessage { string locale = 1; string message = 2; }
  message PreconditionFailure {
    message Violation { string type = 1; string subject = 2; string description = 3; }
    repeated Violation violations = 1;
  }
  message QuotaFailure {
    message Violation { string subject = 1; string description = 2; }
    repeated Violation violations = 1;
  }
  message RequestInfo { string request_id = 1; string serving_data = 2; }
  message ResourceInfo {
    string resource_type = 1; string resource_name = 2; string owner = 3; string description = 4;
  }
  message RetryInfo { google.protobuf.Duration retry_delay = 1; }
)";

int code_for_http_status(int status) {
  switch (status) {
    case 400: return grpc_code::internal;
    case 401: return grpc_code::unauthenticated;
    case 403: return grpc_code::permission_denied;
    case 404: return grpc_code::unimplemented;
    case 429:
    case 502:
    case 503:
    case 504: return grpc_code::unavailable;
    default: return grpc_code::unknown;
  }
}

bool is_grpc_content(std::string_view type) {
  constexpr std::string_view prefix = "application/grpc";
  return type.starts_with(prefix) && !type.substr(prefix.size()).starts_with('-');
}

}  // namespace

std::optional<GrpcStatus> status_in(const Response& response) {
  if (!response.has_headers) return std::nullopt;
  if (const auto code = response.header("grpc-status")) {
    GrpcStatus status{.message = percent_decoded(response.header("grpc-message").value_or(""))};
    const char* end = code->data() + code->size();
    const auto [stop, fault] = std::from_chars(code->data(), end, status.code);
    if (fault != std::errc() || stop != end || status.code < 0) {
      return GrpcStatus{grpc_code::unknown, "the reply's status is not a number"};
    }
    const std::string_view encoded = response.header("grpc-status-details-bin").value_or("");
    Result<std::string> details = bytes_from_base64(encoded);
    status.details = details ? std::move(*details) : std::string(encoded);
    return status;
  }
  const std::string_view type = response.header("content-type").value_or("none");
  if (response.status == 200 && response.is_http2 && is_grpc_content(type)) return std::nullopt;
  return GrpcStatus{code_for_http_status(response.status),
                    fmt::format("the reply is not gRPC: HTTP/{} status {}, content type {}",
                                response.is_http2 ? 2 : 1, response.status, type)};
}

std::vector<std::string> details_as_text(
    std::string_view details,
    const std::function<Result<MessageType>(std::string_view)>& find_type) {
  if (details.empty()) return {};
  const Schema standard = SchemaBuilder().add_source("rpc.proto", standard_details).build().value();
  DynamicMessage status(standard.message("Status").value());
  if (!status.parse(details)) return {fmt::format("{} damaged bytes", details.size())};

  std::vector<std::string> lines;
  for (const Value item : status.list("details")) {
    const auto detail = item.as<MessageView>();
    const auto url = detail.get<std::string_view>("type_url");
    const auto bytes = detail.get<std::string_view>("value");
    const std::string_view name = url.substr(url.rfind('/') + 1);
    Result<MessageType> type = standard.message(fmt::format(".{}", name));
    if (!type && find_type) type = find_type(name);
    DynamicMessage message(type ? *type : standard.message("Status.Unknown").value());
    lines.push_back(message.parse(bytes, {.allow_partial = true})
                        ? fmt::format("{} {{ {} }}", name, to_line(message))
                        : fmt::format("{}: {} damaged bytes", name, bytes.size()));
  }
  return lines;
}

}  // namespace remote
}  // namespace dynmsg
