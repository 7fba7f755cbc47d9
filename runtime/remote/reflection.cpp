#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/diagnostics.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/remote.hpp>

#include "runtime/remote/endpoint.hpp"
#include "runtime/remote/grpc_status.hpp"

namespace dynmsg {
namespace {

// What a client needs of the protocol, and of the descriptors that it carries.
constexpr std::string_view reflection_source = R"(
  service ServerReflection { rpc ServerReflectionInfo(stream Question) returns (stream Answer); }
  message Question {
    message Extension { optional string extendee = 1; optional int32 number = 2; }
    optional string file = 3;
    optional string symbol = 4;
    optional Extension extension = 5;
    optional string extensions_of = 6;
    optional string services = 7;
  }
  message Answer {
    message Files { repeated bytes files = 1; }
    message Numbers { repeated int32 numbers = 2; }
    message Service { optional string name = 1; }
    message Services { repeated Service services = 1; }
    message Refusal { optional int32 code = 1; optional string message = 2; }
    optional Files files = 4;
    optional Numbers numbers = 5;
    optional Services services = 6;
    optional Refusal refusal = 7;
  }
  message File {
    message Type { optional string name = 1; repeated Type types = 3; repeated bytes ranges = 5; }
    optional string name = 1;
    optional string package = 2;
    repeated string imports = 3;
    repeated Type types = 4;
  }
  message Set { repeated bytes files = 1; }
)";

/// Bounds the memory that a server can make the client spend on questions.
constexpr std::size_t most_questions = 100'000;
constexpr std::size_t longest_name = 4096;

Schema reflection_protocol(std::string_view version) {
  const std::string source =
      fmt::format("syntax = 'proto2'; package grpc.reflection.{}; {}", version, reflection_source);
  return SchemaBuilder().add_source("reflection.proto", source).build().value();
}

bool is_part_of_grpc(std::string_view service) {
  return service.starts_with("grpc.reflection.") || service.starts_with("grpc.health.") ||
         service.starts_with("grpc.channelz.");
}

/// Asks all on one stream, so that one server answers even behind a load balancer. Answers come in
/// the order of the questions, which therefore need not wait for each other. Whatever fails throws.
class ReflectionClient {
 public:
  ReflectionClient(const remote::Endpoint& endpoint, std::string_view version)
      : endpoint_(endpoint),
        protocol_(reflection_protocol(version)),
        call_(start_call()),
        answer_(new_message("Answer")),
        set_(new_message("Set")) {}

  /// Nothing if the server lacks this version of reflection. It ends the stream at once, since a
  /// refusal of an open one can get lost in libcurl.
  std::optional<std::vector<std::string>> list_services() {
    ask("services", "*");
    call_.finish_sending();
    if (!receive_answer()) {
      if (call_.status().code == remote::grpc_code::unimplemented) return std::nullopt;
      fail_with_status();
    }
    open_questions_.pop_front();
    if (!answer_.has("services")) fail_with_refusal("its services");
    std::vector<std::string> names;
    for (const Value service : answer_.get<MessageView>("services").list("services")) {
      names.emplace_back(service.as<MessageView>().get<std::string_view>("name"));
    }
    static_cast<void>(call_.receive());  // The server sees a call that ends well.
    return names;
  }

  /// The descriptor set that defines the symbols, with its imports and extensions.
  std::string fetch(const std::vector<std::string>& symbols) {
    for (const std::string& symbol : symbols) ask("symbol", symbol);
    for (; !open_questions_.empty(); open_questions_.pop_front()) {
      if (!receive_answer()) fail_with_status();
      take_answer(open_questions_.front());
    }
    // The server sees a call that ends well. How it ends no longer matters here.
    call_.finish_sending();
    static_cast<void>(call_.receive());
    return set_.serialize().value();
  }

 private:
  [[nodiscard]] GrpcCall start_call() const {
    RemoteOptions options = endpoint_.options();
    options.basic_auth.clear();  // It is among the headers by now.
    return GrpcCall::start(endpoint_.name(), protocol_.services()[0].methods()[0], options).value();
  }

  [[nodiscard]] DynamicMessage new_message(std::string_view type) const {
    return DynamicMessage(protocol_.message(type).value());
  }

  void ask(const char* field, std::string_view name, std::optional<std::int32_t> number = {}) {
    if (++question_count_ > most_questions || name.size() > longest_name) {
      fail(ErrorCode::limit_exceeded, "the schema has too many parts, or too long a name");
    }
    DynamicMessage& question = open_questions_.emplace_back(new_message("Question"));
    if (number) {
      question.mutable_message(field).set("extendee", name);
      question.mutable_message(field).set("number", *number);
    } else {
      question.set(field, name);
    }
    call_.send(question.serialize().value());
  }

  bool receive_answer() {
    const std::optional<std::string_view> bytes = call_.receive();
    if (bytes && !answer_.parse(*bytes)) fail(ErrorCode::malformed, "an answer is damaged");
    return bytes.has_value();
  }

  // An import that the server lacks is left to the loader, and not all servers list extensions.
  void take_answer(const DynamicMessage& question) {
    if (question.has("symbol") && !answer_.has("files")) {
      fail_with_refusal(question.get<std::string_view>("symbol"));
    }
    if (question.has("extensions_of")) {
      for (const Value number : answer_.get<MessageView>("numbers").list("numbers")) {
        ask("extension", question.get<std::string_view>("extensions_of"),
            number.as<std::int32_t>());
      }
    }
    std::vector<std::string> imports;
    for (const Value file : answer_.get<MessageView>("files").list("files")) {
      take_file(file.as<std::string_view>(), imports);
    }
    for (const std::string& name : imports) {
      if (files_.try_emplace(name, false).second) ask("file", name);
    }
  }

  void take_file(std::string_view bytes, std::vector<std::string>& imports) {
    DynamicMessage file = new_message("File");
    if (!file.parse(bytes)) fail(ErrorCode::malformed, "a file's descriptor is damaged");
    if (std::exchange(files_[std::string(file.get<std::string_view>("name"))], true)) return;
    set_size_ += bytes.size();
    if (const std::size_t limit = endpoint_.options().max_reply_size; set_size_ > limit) {
      fail(ErrorCode::limit_exceeded,
           fmt::format("the files are over the limit of {} bytes", limit));
    }
    set_.mutable_list("files").add(bytes);
    for (const Value name : file.list("imports")) imports.emplace_back(name.as<std::string_view>());
    // The custom options that a file uses are among its imports.
    const auto package = file.get<std::string_view>("package");
    if (package != "google.protobuf") ask_for_extensions(file, package);
  }

  void ask_for_extensions(MessageView parent, std::string_view scope) {
    if (scope.size() > longest_name) return;  // The loader refuses it.
    for (const Value item : parent.list("types")) {
      const auto type = item.as<MessageView>();
      const std::string name = fmt::format("{}{}{}", scope, scope.empty() ? "" : ".",
                                           type.get<std::string_view>("name"));
      if (!type.list("ranges").empty()) ask("extensions_of", name);
      ask_for_extensions(type, name);
    }
  }

  [[noreturn]] void fail(ErrorCode code, std::string_view cause) const {
    throw Exception({code, "reflection failed: " + endpoint_.redacted(cause)});
  }

  [[noreturn]] void fail_with_status() const {
    const GrpcStatus& status = call_.status();
    if (status.code == 0) fail(ErrorCode::truncated, "the server left a question unanswered");
    fail(ErrorCode::io, fmt::format("{}: {}", status.code_name(), status.message));
  }

  [[noreturn]] void fail_with_refusal(std::string_view subject) const {
    const auto cause = answer_.get<MessageView>("refusal").get<std::string_view>("message");
    fail(ErrorCode::not_found, fmt::format("the server does not describe {}{}{}", subject,
                                           cause.empty() ? "" : ": ", cause));
  }

  const remote::Endpoint& endpoint_;
  Schema protocol_;
  GrpcCall call_;
  DynamicMessage answer_;
  DynamicMessage set_;
  std::deque<DynamicMessage> open_questions_;
  std::map<std::string, bool> files_;  // Those asked for or given, and whether they have come.
  std::size_t question_count_ = 0;
  std::size_t set_size_ = 0;
};

std::string fetch_symbol(ReflectionClient& client, const std::vector<std::string>& services,
                         std::string_view symbol) {
  const std::vector<std::string_view> names(services.begin(), services.end());
  std::vector<std::string> matches;
  for (const std::size_t index : find_by_suffix(symbol, names)) matches.push_back(services[index]);
  if (!matches.empty()) return client.fetch(matches);
  try {
    return client.fetch({std::string(symbol.substr(symbol.starts_with('.') ? 1 : 0))});
  } catch (const Exception& exception) {
    if (exception.error().code() != ErrorCode::not_found || services.empty()) throw;
    throw Exception(
        exception.error().with_hint(fmt::format("its services are {}", fmt::join(names, ", "))));
  }
}

std::string fetch_set(const remote::Endpoint& endpoint, std::string_view symbol) {
  for (const std::string_view version : {"v1", "v1alpha"}) {
    auto services = ReflectionClient(endpoint, version).list_services();
    if (!services) continue;
    ReflectionClient client(endpoint, version);
    // In a fixed order, the same server gives the same bytes.
    std::sort(services->begin(), services->end());
    if (!symbol.empty()) return fetch_symbol(client, *services, symbol);
    std::erase_if(*services, is_part_of_grpc);
    if (!services->empty()) return client.fetch(*services);
    throw Exception({ErrorCode::not_found, "the server has no services but gRPC's own"});
  }
  throw Exception({ErrorCode::unsupported,
                   "the server does not offer reflection",
                   {},
                   "load its schema from .proto files or a descriptor set"});
}

}  // namespace

Result<Schema> reflect_schema(std::string_view address, const RemoteOptions& options,
                              std::string_view symbol) {
  std::string name;
  try {
    const remote::Endpoint endpoint(remote::Protocol::grpc, address, options);
    name = endpoint.name();
    return SchemaBuilder().add_extracted(name, fetch_set(endpoint, symbol)).build();
  } catch (const Exception& exception) {
    const Error& error = exception.error();
    return error.place().file.empty() ? error.with_file(name) : error;
  }
}

}  // namespace dynmsg
