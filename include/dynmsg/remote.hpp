#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/registry.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/schema_store.hpp>
#include <dynmsg/types.hpp>

// gRPC servers and schema registries. Link `dynmsg-remote`, which loads libcurl at the first
// request. Only the given address is contacted: no proxy is used and no redirect followed.
// Passwords and the values of headers are kept out of errors, even if a server repeats them.

namespace dynmsg {

/// A request header, which gRPC calls metadata. The value must be printable ASCII. If the name ends
/// in `-bin`, gRPC wants the value in base64.
struct Header {
  std::string name;
  std::string value;
};

/// How to talk to a server.
struct RemoteOptions {
  std::vector<Header> headers{};
  /// `USER:PASSWORD`, for HTTP's basic authentication.
  std::string basic_auth{};
  /// For a whole call, all of reflection, or a request to a registry with its retries. With 0, only
  /// connecting has a limit, of 30 seconds.
  std::chrono::milliseconds timeout{30'000};
  /// The most bytes in one reply, after decompression, and in all files that reflection gives.
  std::size_t max_reply_size = std::size_t{64} << 20;

  // Files in PEM. They have no effect on an address without TLS.
  std::filesystem::path ca_file{};  ///< Trusted in place of the system's authorities.
  std::filesystem::path certificate_file{};
  std::filesystem::path key_file{};  ///< Unless the certificate's file has the key too.
  bool verify_server = true;
};

/// The schema of the services at `grpc://HOST:PORT` or `grpcs://HOST:PORT`, by server reflection v1
/// or else v1alpha. gRPC's own services, such as health, are left out. With `symbol`, it is only
/// what that service or type needs; a service may be named by a suffix. Any thread may call it.
[[nodiscard]] DYNMSG_API Result<Schema> reflect_schema(std::string_view address,
                                                       const RemoteOptions& options = {},
                                                       std::string_view symbol = {});

/// A client of the Confluent schema registry at an `http://` or `https://` URL, which may hold a
/// user and password. It checks its arguments and sends nothing yet. A request that is answered
/// with 429 or 5xx is repeated up to four times, after waits that double from 0.2 seconds.
[[nodiscard]] DYNMSG_API Result<std::shared_ptr<SchemaStore>> schema_registry_client(
    std::string_view url, const RemoteOptions& options = {});

/// How a call ended. A plain value.
struct DYNMSG_API GrpcStatus {
  int code = 0;  ///< gRPC's number; 0 is success.
  std::string message{};
  std::string details{};  ///< A serialized `google.rpc.Status`, if the server sent one.

  /// Such as `NOT_FOUND`.
  [[nodiscard]] std::string_view code_name() const noexcept;
};

/// One gRPC call of any kind, on a connection of its own. It is never retried. Bytes move only
/// while a thread is in `receive`. One thread may send while another receives.
///
///     call.send(request);
///     call.finish_sending();
///     while (auto reply = call.receive()) use(*reply);
class DYNMSG_API GrpcCall {
 public:
  /// Fails for a faulty address or options. Trouble with the network shows in the status.
  [[nodiscard]] static Result<GrpcCall> start(std::string_view address, const Method& method,
                                              const RemoteOptions& options = {});

  /// Using a call that was moved from throws.
  GrpcCall(GrpcCall&& other) noexcept;
  GrpcCall& operator=(GrpcCall&& other) noexcept;
  /// Cancels the call unless it has ended.
  ~GrpcCall();

  /// Queues a serialized request, and never waits. Throws after `finish_sending`.
  void send(std::string_view request);
  /// Waits until less than 1 MiB is queued, for which another thread must be receiving. False once
  /// the call has ended.
  [[nodiscard]] bool wait_for_room();
  /// Tells the server that no more requests follow.
  void finish_sending();
  /// Ends the call as `CANCELLED`. Any thread may call it.
  void cancel();

  /// Waits for the next serialized reply, which stays valid until the next `receive`. Nothing once
  /// the call has ended. A method with one reply gives it only if the call has succeeded.
  [[nodiscard]] std::optional<std::string_view> receive();
  /// Throws unless `receive` has given nothing.
  [[nodiscard]] const GrpcStatus& status() const;
  /// A line of text format for each of the status's details. The types of `google.rpc` are built
  /// in, and `find_type` is asked for others by full name. Fields of unknown types go by number.
  [[nodiscard]] std::vector<std::string> describe_details(
      const std::function<Result<MessageType>(std::string_view)>& find_type = {}) const;

 private:
  class State;
  explicit GrpcCall(std::unique_ptr<State> state) noexcept;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

struct PollOptions {
  /// The wait between two fetches. With 0 there is no thread, and only `refresh` fetches.
  std::chrono::milliseconds interval{30'000};
  /// Gets success when a new version is in place, and the error when a fetch fails or the registry
  /// refuses its result. It runs on the thread that fetched. It must not throw or use the poller.
  std::function<void(const Result<void>&)> on_event{};
};

/// Keeps one entry of a registry in step with a remote schema. An unchanged schema is not put
/// again, and the last good version stays while fetching fails.
class DYNMSG_API SchemaPoller {
 public:
  /// Fetches once before it returns. `fetch` is called by one thread at a time.
  SchemaPoller(const Registry& registry, std::string plugin, std::function<Result<Schema>()> fetch,
               PollOptions options = {});
  SchemaPoller(const SchemaPoller&) = delete;
  SchemaPoller& operator=(const SchemaPoller&) = delete;
  /// Waits for a fetch that is under way. The entry stays in the registry.
  ~SchemaPoller();

  /// Fetches now. Safe to call from any thread.
  [[nodiscard]] Result<void> refresh();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace dynmsg
