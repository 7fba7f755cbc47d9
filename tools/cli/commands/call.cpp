#include <chrono>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/remote.hpp>

#include "args/options.hpp"
#include "io/in_place.hpp"
#include "io/inputs.hpp"
#include "io/network.hpp"

namespace dynmsg::cli {
namespace {

struct MethodName {
  std::string service;
  std::string method;
};

MethodName split_method_name(std::string_view text) {
  if (text.starts_with('/')) text.remove_prefix(1);
  const std::size_t split = text.find_last_of("/.");
  if (split == std::string_view::npos || split == 0 || split + 1 == text.size()) {
    usage_error(fmt::format("a method is named as pkg.Service/Method, not \"{}\"", text));
  }
  return {std::string(text.substr(0, split)), std::string(text.substr(split + 1))};
}

Method find_method(const Schema& schema, const MethodName& name) {
  const Service service = schema.service(name.service).value();
  std::vector<std::string_view> names;
  for (const Method& method : service.methods()) {
    if (method.name() == name.method) return method;
    names.push_back(method.name());
  }
  const std::string hint = spelling_hint(name.method, names);
  throw Exception({ErrorCode::not_found,
                   fmt::format("{} has no method named \"{}\"", service.full_name(), name.method),
                   {},
                   hint.empty() ? fmt::format("it has {}", fmt::join(names, ", ")) : hint});
}

/// The serialized requests. They may be read on a thread of their own, so they have a context that
/// shares no output with the command's.
class Requests {
 public:
  Requests(Arguments arguments, std::span<const std::string> files, const MessageType& type)
      : context_(with_type(std::move(arguments), type)),
        inputs_(context_, files, one_type, type),
        message_(type) {
    context_.progress().stop();
    context_.abandon_output();
  }

  [[nodiscard]] Format format() const { return inputs_.format(); }

  std::optional<std::string> next() {
    if (!inputs_.read(message_)) {
      context_.finish();
      return std::nullopt;
    }
    if (format() == Format::binpb) return std::string(inputs_.record().bytes);
    return message_.serialize({.allow_partial = true, .limits = limits(context_.arguments())})
        .value();
  }

  std::string only_one(const Method& method) {
    std::optional<std::string> request = next();
    if (request && !next()) return std::move(*request);
    usage_error(fmt::format("{} takes one request, but there {}", method.name(),
                            request ? "are more" : "is none"));
  }

 private:
  /// Of records that bring their own type, only those of this one are requests.
  static Arguments with_type(Arguments arguments, const MessageType& type) {
    arguments.given["type"] = {fmt::format(".{}", type.full_name())};
    arguments.given.erase("redact");  // It is for the replies.
    arguments.given.erase("redact-option");
    return arguments;
  }

  Context context_;
  Inputs inputs_;
  DynamicMessage message_;
};

/// Sends requests as they are read, while the command's thread receives.
class RequestSender {
 public:
  RequestSender(const std::shared_ptr<GrpcCall>& call, const std::shared_ptr<Requests>& requests)
      : call_(call) {
    std::promise<void> outcome;
    outcome_ = outcome.get_future();
    thread_ = std::thread([call, requests, outcome = std::move(outcome)]() mutable {
      try {
        while (call->wait_for_room()) {
          const std::optional<std::string> request = requests->next();
          if (!request) break;
          call->send(*request);
        }
        call->finish_sending();
        outcome.set_value();
      } catch (...) {
        outcome.set_exception(std::current_exception());
        call->cancel();  // The server must not take the requests so far for all.
      }
    });
  }
  RequestSender(const RequestSender&) = delete;
  RequestSender& operator=(const RequestSender&) = delete;

  /// A thread that still waits for a pipe is left to end with the process.
  ~RequestSender() {
    call_->cancel();
    static_cast<void>(call_->receive());
    const bool has_ended = !outcome_.valid() || is_ready(std::chrono::milliseconds(100));
    has_ended ? thread_.join() : thread_.detach();
  }

  /// Throws what has ended the reading, if anything.
  void check() {
    if (is_ready({})) outcome_.get();
  }

 private:
  [[nodiscard]] bool is_ready(std::chrono::milliseconds wait) const {
    return outcome_.wait_for(wait) == std::future_status::ready;
  }

  std::shared_ptr<GrpcCall> call_;
  std::future<void> outcome_;
  std::thread thread_;
};

void write_replies(GrpcCall& call, const Method& method, Context& context, Output& output) {
  const DecodeOptions options = decode_options(context.arguments());
  const MessageType type = method.output_type();
  DynamicMessage message(type);
  ScanRecord reply;
  reply.input_name = "the reply";
  reply.framing = method.server_streams() ? Framing::grpc : Framing::single;
  reply.type = &type;
  reply.options = &options;
  while (const std::optional<std::string_view> bytes = call.receive()) {
    reply.bytes = *bytes;
    ++reply.number;
    reply.decode(message).value();
    context.redaction().apply(message, reply);
    const bool copies = output.format() == Format::binpb && !context.redaction();
    copies ? output.write_encoded(*bytes) : output.write(message, reply);
    output.flush();
  }
}

void report_status(Context& context, const GrpcCall& call, const Schema& schema,
                   const RemoteOptions& options) {
  const Arguments& arguments = context.arguments();
  const GrpcStatus& status = call.status();
  context.report({ErrorCode::io,
                  fmt::format("{} ({}){}{}", status.code_name(), status.code,
                              status.message.empty() ? "" : ": ", status.message),
                  {.file = arguments.operands[0]}});
  if (context.redaction()) return;  // The details are messages too, and of any schema.
  int lookups_left = arguments.has("schema") ? 0 : 4;
  const auto find_type = [&](std::string_view name) -> Result<MessageType> {
    const std::string full_name = fmt::format(".{}", name);
    Result<MessageType> type = schema.message(full_name);
    if (type || lookups_left-- <= 0) return type;
    const Result<Schema> more = reflect_schema(arguments.operands[0], options, full_name);
    return more ? more->message(full_name) : type;
  };
  for (const std::string& detail : call.describe_details(find_type)) {
    write_to_stderr(fmt::format("  detail: {}\n", terminal_safe(detail)));
  }
}

int run_call(Context& context) {
  const Arguments& arguments = context.arguments();
  const std::string& address = arguments.operands[0];
  const MethodName name = split_method_name(arguments.operands[1]);
  std::vector<std::string> files(arguments.operands.begin() + 2, arguments.operands.end());
  if (files.empty()) files.emplace_back("-");
  if (writes_an_input(arguments, files)) {
    usage_error("the output is also an input, and the replies would replace the requests",
                "write to another file");
  }
  const RemoteOptions options = grpc_options(arguments);
  context.add_inputs(files);
  const Schema schema = arguments.has("schema")
                            ? context.schema()
                            : reflect_schema(address, options, name.service).value();
  const Method method = find_method(schema, name);

  // All that can be refused is refused before the server hears of the call.
  if (context.redaction()) {
    static_cast<void>(context.redaction().redactor_for(method.output_type()));
  }
  const auto requests = std::make_shared<Requests>(arguments, files, method.input_type());
  Output& output =
      context.message_output({.format = requests->format(), .several = method.server_streams()});
  const std::string only_request = method.client_streams() ? "" : requests->only_one(method);
  const auto call = std::make_shared<GrpcCall>(GrpcCall::start(address, method, options).value());
  if (method.client_streams()) {
    RequestSender sender(call, requests);
    write_replies(*call, method, context, output);
    sender.check();
  } else {
    call->send(only_request);
    call->finish_sending();
    write_replies(*call, method, context, output);
  }
  if (call->status().code == 0) return exit_done;
  report_status(context, *call, schema, options);
  context.abandon_output();
  return exit_finding;
}

}  // namespace

Command call_command() {
  return {
      .name = "call",
      .summary = "call a method of a gRPC server",
      .operands = "ADDRESS METHOD [FILE...]",
      .description =
          "ADDRESS is grpc://HOST:PORT, or grpcs://HOST:PORT for TLS, and METHOD is "
          "pkg.Service/Method. The records of the files are the requests, and the replies are "
          "written as records as they arrive. The types come from the server's reflection, unless "
          "-s is given.\n\n"
          "A call is never retried. If it fails, its status and details are printed, the file of "
          "-o stays as it was, and the exit status is 1.",
      .examples = {{"one request and one reply",
                    "dynmsg call grpc://localhost:50051 Desk/Find request.json"},
                   {"streams in both directions, for as long as they last",
                    "dynmsg call --framing lines --timeout 0 grpc://localhost:50051 Desk/Echo"},
                   {"TLS, with headers from a file",
                    "dynmsg call -H @headers.txt grpcs://localhost:443 Desk/Find request.json"}},
      .options = join({schema_flags(), record_output_flags(), redact_flags(), input_flags()}),
      .min_operands = 2,
      .run = run_call,
  };
}

}  // namespace dynmsg::cli
