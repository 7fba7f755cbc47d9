#include <algorithm>
#include <charconv>
#include <chrono>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/remote.hpp>

#include "runtime/remote/transfer.hpp"

namespace dynmsg {
namespace {

constexpr int most_retries = 4;
constexpr std::chrono::milliseconds first_back_off{200};

/// The JSON of a schema, or of an error.
constexpr std::string_view registry_reply_source = R"(
  syntax = "proto2";
  message Reply {
    message Reference {
      required string name = 1; required string subject = 2; required int32 version = 3;
    }
    optional string schema = 1;
    optional string schema_type = 2 [default = "AVRO"];
    repeated Reference references = 3;
    optional string message = 4;
  }
)";

MessageType registry_reply_type() {
  const Result<Schema> schema =
      SchemaBuilder().add_source("reply.proto", registry_reply_source).build();
  return schema->message("Reply").value();
}

std::chrono::milliseconds wait_asked_for(const remote::Response& response) {
  const std::string_view text = response.header("retry-after").value_or("0");
  std::uint32_t seconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return std::chrono::seconds(seconds);
}

std::string hint_for_http_status(int status) {
  if (status == 401 || status == 403) return "check the registry's credentials";
  if (status / 100 == 3) return "a redirect is not followed: give the URL that it leads to";
  return {};
}

class SchemaRegistryClient final : public SchemaStore {
 public:
  SchemaRegistryClient(std::string_view url, const RemoteOptions& options)
      : endpoint_(remote::Protocol::http, url, options), reply_type_(registry_reply_type()) {}

  Result<StoredSchema> by_id(std::uint32_t id) override {
    return fetch(fmt::format("/schemas/ids/{}", id));
  }
  Result<StoredSchema> by_guid(std::string_view guid) override {
    return fetch("/schemas/guids/" + remote::percent_encoded(guid));
  }
  Result<StoredSchema> by_version(std::string_view subject, std::int32_t version) override {
    return fetch(fmt::format("/subjects/{}/versions/{}", remote::percent_encoded(subject),
                             version == -1 ? "latest" : std::to_string(version)));
  }

 private:
  [[nodiscard]] Result<StoredSchema> fetch(const std::string& path) const {
    try {
      // No escape keeps every server from taking these as steps to another resource.
      if ((path + '/').find("/../") != std::string::npos ||
          (path + '/').find("/./") != std::string::npos) {
        throw Exception({ErrorCode::invalid_argument, "a name of only dots cannot be asked for"});
      }
      return read_schema(get_with_retries(path));
    } catch (const Exception& exception) {
      const Error& error = exception.error();
      // The cause names the URL, since the caller puts the error at a record.
      return Error(error.code(), fmt::format("{}{}: {}", endpoint_.name(), path, error.message()),
                   {}, error.hint());
    }
  }

  [[nodiscard]] remote::Response get(const std::string& path,
                                     remote::Clock::time_point deadline) const {
    remote::Transfer transfer(
        endpoint_, path, {{"accept", "application/vnd.schemaregistry.v1+json, application/json"}},
        deadline);
    const std::size_t limit = endpoint_.options().max_reply_size;
    while (!transfer.has_ended()) {
      transfer.advance();
      if (transfer.response().body.size() <= limit) continue;
      throw Exception({ErrorCode::limit_exceeded,
                       fmt::format("the reply is over the limit of {} bytes", limit)});
    }
    if (!transfer.failure().empty()) throw Exception({ErrorCode::io, transfer.failure()});
    return std::move(transfer.response());
  }

  [[nodiscard]] std::string get_with_retries(const std::string& path) const {
    constexpr std::chrono::minutes longest_wait{5};
    const remote::Clock::time_point deadline = remote::deadline_of(endpoint_.options());
    for (int retries = 0;; ++retries) {
      remote::Response response = get(path, deadline);
      if (response.status == 200) return std::move(response.body);
      const bool may_pass = response.status == 429 || response.status / 100 == 5;
      const auto wait = std::max(first_back_off * (1 << retries), wait_asked_for(response));
      if (!may_pass || retries == most_retries || wait > longest_wait ||
          remote::Clock::now() + wait >= deadline) {
        fail_with_status(response, retries);
      }
      std::this_thread::sleep_for(wait);
    }
  }

  [[noreturn]] void fail_with_status(const remote::Response& response, int retries) const {
    constexpr std::size_t most_quoted = 500;
    std::string message = fmt::format("HTTP status {}", response.status);
    if (retries > 0) message += fmt::format(" after {} tries", retries + 1);
    if (const auto reply = parse_reply(response.body); reply && reply->has("message")) {
      message += ": ";
      message += endpoint_.redacted(reply->get<std::string_view>("message")).substr(0, most_quoted);
    }
    throw Exception({response.status == 404 ? ErrorCode::not_found : ErrorCode::io,
                     message,
                     {},
                     hint_for_http_status(response.status)});
  }

  [[nodiscard]] Result<DynamicMessage> parse_reply(std::string_view body) const {
    return from_json(reply_type_, body, {.ignore_unknown_keys = true});
  }

  [[nodiscard]] StoredSchema read_schema(std::string_view body) const {
    const Result<DynamicMessage> reply = parse_reply(body);
    if (!reply || !reply->has("schema")) {
      throw Exception({ErrorCode::malformed,
                       "the reply is not the JSON of a schema",
                       {},
                       "check that the URL is that of a schema registry"});
    }
    StoredSchema stored{.content = std::string(reply->get<std::string_view>("schema")),
                        .schema_type = std::string(reply->get<std::string_view>("schema_type"))};
    for (const Value item : reply->list("references")) {
      const auto reference = item.as<MessageView>();
      stored.references.push_back({std::string(reference.get<std::string_view>("name")),
                                   std::string(reference.get<std::string_view>("subject")),
                                   reference.get<std::int32_t>("version")});
    }
    return stored;
  }

  remote::Endpoint endpoint_;
  MessageType reply_type_;
};

}  // namespace

Result<std::shared_ptr<SchemaStore>> schema_registry_client(std::string_view url,
                                                            const RemoteOptions& options) {
  try {
    return std::make_shared<SchemaRegistryClient>(url, options);
  } catch (const Exception& exception) {
    return exception.error();
  }
}

}  // namespace dynmsg
