#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/record_reader.hpp>
#include <dynmsg/remote.hpp>

#include "runtime/remote/grpc_status.hpp"
#include "runtime/remote/transfer.hpp"

namespace dynmsg {
namespace {

namespace grpc_code = remote::grpc_code;

/// A flag for compression, and a length of four bytes.
constexpr std::size_t frame_prefix_size = 5;
constexpr std::size_t most_queued = std::size_t{1} << 20;

std::vector<Header> call_headers(const RemoteOptions& options) {
  constexpr std::int64_t eight_digits = 99'999'999;
  std::vector<Header> headers;
  if (const std::int64_t milliseconds = options.timeout.count(); milliseconds > 0) {
    headers.push_back(
        {"grpc-timeout", milliseconds <= eight_digits
                             ? fmt::format("{}m", milliseconds)
                             : fmt::format("{}S", std::min(milliseconds / 1000, eight_digits))});
  }
  headers.push_back({"te", "trailers"});
  headers.push_back({"content-type", "application/grpc"});
  headers.push_back({"grpc-accept-encoding", "identity,gzip,deflate"});
  return headers;
}

std::string path_of(const Method& method) {
  std::string path = fmt::format("/{}", method.full_name());
  path[path.rfind('.')] = '/';
  return path;
}

/// Takes bytes off the front of a buffer, and moves the rest only once they outweigh it.
void drop_taken(std::string& buffer, std::size_t& taken) {
  if (taken >= buffer.size() - taken) buffer.erase(0, std::exchange(taken, 0));
}

}  // namespace

class GrpcCall::State {
 public:
  State(std::string_view address, const Method& method, const RemoteOptions& options)
      : endpoint_(remote::Protocol::grpc, address, options),
        server_streams_(method.server_streams()),
        transfer_(std::make_unique<remote::Transfer>(
            endpoint_, path_of(method), call_headers(options), remote::deadline_of(options),
            [this](std::span<char> into) { return take_queued(into); })) {}

  void send(std::string_view request) {
    if (request.size() > UINT32_MAX) {
      throw Exception({ErrorCode::limit_exceeded, "a gRPC request must be under 4 GiB"});
    }
    const std::lock_guard lock(mutex_);
    if (is_sending_finished_) {
      throw Exception({ErrorCode::invalid_argument, "a request was sent after the last one"});
    }
    if (!transfer_) return;
    if (queue_.empty()) transfer_->wake();
    queue_ += '\0';
    for (const int shift : {24, 16, 8, 0}) queue_ += static_cast<char>(request.size() >> shift);
    queue_ += request;
  }

  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return !transfer_ || queue_.size() - sent_ < most_queued; });
    return transfer_ && !is_cancelled_;
  }

  void finish_sending() { raise_flag(is_sending_finished_); }
  void cancel() { raise_flag(is_cancelled_); }

  std::optional<std::string_view> receive() {
    if (status_) return std::nullopt;
    const std::optional<std::string_view> reply = next_reply();
    if (server_streams_) return reply;
    if (!reply) {
      if (status_->code == 0) end({grpc_code::internal, "the server sent no reply"});
      return std::nullopt;
    }
    only_reply_ = *reply;
    if (next_reply()) end({grpc_code::internal, "the server sent more than one reply"});
    if (status_->code != 0) return std::nullopt;
    return only_reply_;
  }

  [[nodiscard]] const GrpcStatus& status() const {
    if (!status_) throw Exception({ErrorCode::invalid_argument, "the call has not ended"});
    return *status_;
  }
  [[nodiscard]] const remote::Endpoint& endpoint() const { return endpoint_; }

 private:
  void raise_flag(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = true;
    if (transfer_) transfer_->wake();
  }

  bool is_cancelled() {
    const std::lock_guard lock(mutex_);
    return is_cancelled_;
  }

  std::optional<std::size_t> take_queued(std::span<char> into) {
    const std::lock_guard lock(mutex_);
    if (is_cancelled_ || (queue_.empty() && !is_sending_finished_)) return std::nullopt;
    const std::size_t count = queue_.copy(into.data(), into.size(), sent_);
    sent_ += count;
    drop_taken(queue_, sent_);
    has_room_.notify_all();
    return count;
  }

  std::optional<std::string_view> next_reply() {
    while (!is_cancelled()) {
      remote::Response& response = transfer_->response();
      drop_taken(response.body, received_);
      std::optional<GrpcStatus> status = remote::status_in(response);
      // The body of a reply that is not gRPC holds no frames.
      if (!status || response.header("grpc-status")) {
        const std::optional<std::string_view> reply = take_frame(response);
        if (reply || status_) return reply;
      }
      if (status && status->code == 0 && received_ != response.body.size()) {
        return end({grpc_code::internal, "the last reply was cut off"});
      }
      // The only reply of a method is either there or missed.
      if (transfer_->may_have_lost_reply() && (!status || (status->code == 0 && server_streams_))) {
        return end({grpc_code::unknown,
                    "the server ended the call before the last request, and libcurl before 8.1 can "
                    "then lose its status or last replies"});
      }
      if (status) return end(std::move(*status));
      if (transfer_->has_ended()) return end(status_of_failure());
      transfer_->advance();
    }
    return end({grpc_code::cancelled, "the client cancelled the call"});
  }

  [[nodiscard]] GrpcStatus status_of_failure() const {
    const std::string& failure = transfer_->failure();
    if (failure.empty()) return {grpc_code::internal, "the reply ended without a status"};
    return {transfer_->timed_out() ? grpc_code::deadline_exceeded : grpc_code::unavailable,
            failure};
  }

  /// Nothing if no whole frame is there, or if a faulty one has ended the call.
  std::optional<std::string_view> take_frame(const remote::Response& response) {
    const std::string_view bytes = std::string_view(response.body).substr(received_);
    if (bytes.size() < frame_prefix_size) return std::nullopt;
    if (bytes[0] != 0 && bytes[0] != 1) {
      return end({grpc_code::internal, "the reply is not a gRPC frame"});
    }
    std::size_t size = 0;
    for (const char byte : bytes.substr(1, 4)) size = size << 8 | static_cast<std::uint8_t>(byte);
    if (size > endpoint_.options().max_reply_size) return end(status_of_excess());
    if (bytes.size() - frame_prefix_size < size) return std::nullopt;
    received_ += frame_prefix_size + size;
    const std::string_view content = bytes.substr(frame_prefix_size, size);
    if (bytes[0] == 0) return content;
    return decompress(content, response.header("grpc-encoding").value_or("identity"));
  }

  std::optional<std::string_view> decompress(std::string_view content, std::string_view encoding) {
    if (encoding != "gzip" && encoding != "deflate") {
      return end({grpc_code::internal,
                  fmt::format("a reply is compressed, but its encoding is {}", encoding)});
    }
    decompressor_ =
        RecordReader::from_bytes(
            content, {.framing = Framing::single,
                      .compression = encoding == "gzip" ? Compression::gzip : Compression::zlib,
                      .max_record_size = endpoint_.options().max_reply_size})
            .value();
    const Result<std::optional<Record>> record = decompressor_->next();
    if (record) return *record ? (*record)->bytes : std::string_view();
    if (record.error().code() == ErrorCode::limit_exceeded) return end(status_of_excess());
    return end({grpc_code::internal, "a reply does not decompress: " + record.error().message()});
  }

  [[nodiscard]] GrpcStatus status_of_excess() const {
    return {grpc_code::resource_exhausted, fmt::format("a reply is over the limit of {} bytes",
                                                       endpoint_.options().max_reply_size)};
  }

  /// Closes the connection.
  std::nullopt_t end(GrpcStatus status) {
    status.message = endpoint_.redacted(status.message);
    status_ = std::move(status);
    std::unique_ptr<remote::Transfer> closed_after_unlocking;
    const std::lock_guard lock(mutex_);
    closed_after_unlocking = std::move(transfer_);
    has_room_.notify_all();
    return std::nullopt;
  }

  const remote::Endpoint endpoint_;
  const bool server_streams_;

  // Of the receiving thread.
  std::size_t received_ = 0;  // The bytes of the response's body that were given out.
  std::optional<RecordReader> decompressor_;
  std::string only_reply_;
  std::optional<GrpcStatus> status_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::string queue_;
  std::size_t sent_ = 0;  // Of the queue.
  bool is_sending_finished_ = false;
  bool is_cancelled_ = false;
  // Null once the call has ended. Only the receiving thread changes it, and reads it unlocked.
  std::unique_ptr<remote::Transfer> transfer_;
};

Result<GrpcCall> GrpcCall::start(std::string_view address, const Method& method,
                                 const RemoteOptions& options) {
  try {
    return GrpcCall(std::make_unique<State>(address, method, options));
  } catch (const Exception& exception) {
    return exception.error();
  }
}

GrpcCall::GrpcCall(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
GrpcCall::GrpcCall(GrpcCall&& other) noexcept = default;
GrpcCall& GrpcCall::operator=(GrpcCall&& other) noexcept = default;
GrpcCall::~GrpcCall() = default;

GrpcCall::State& GrpcCall::state() const {
  if (!state_) throw Exception({ErrorCode::invalid_argument, "the call was moved from"});
  return *state_;
}

void GrpcCall::send(std::string_view request) { state().send(request); }
bool GrpcCall::wait_for_room() { return state().wait_for_room(); }
void GrpcCall::finish_sending() { state().finish_sending(); }
void GrpcCall::cancel() { state().cancel(); }
std::optional<std::string_view> GrpcCall::receive() { return state().receive(); }
const GrpcStatus& GrpcCall::status() const { return state().status(); }

std::vector<std::string> GrpcCall::describe_details(
    const std::function<Result<MessageType>(std::string_view)>& find_type) const {
  std::vector<std::string> lines = remote::details_as_text(status().details, find_type);
  for (std::string& line : lines) line = state().endpoint().redacted(line);
  return lines;
}

}  // namespace dynmsg
