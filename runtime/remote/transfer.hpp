#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/remote/curl_library.hpp"
#include "runtime/remote/endpoint.hpp"

namespace dynmsg::remote {

using Clock = std::chrono::steady_clock;

/// When a request that starts now must have ended.
[[nodiscard]] Clock::time_point deadline_of(const RemoteOptions& options);

/// What has arrived so far.
struct Response {
  int status = 0;
  bool is_http2 = false;
  bool has_headers = false;
  std::vector<Header> headers;  ///< Then the trailers. Names are in lower case.
  std::string body;             ///< The caller may take bytes out of it.

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

/// One HTTP request, on a connection of its own: libcurl 7.88 breaks gRPC's framing on one that it
/// reuses. For one thread, except for `wake`.
class Transfer {
 public:
  /// Fills the buffer and returns the count, which is 0 at the end. Nothing if it has no bytes yet.
  /// An empty buffer asks only that.
  using BodySource = std::function<std::optional<std::size_t>(std::span<char>)>;

  /// A GET, or with `body` a POST in HTTP/2. The endpoint must outlive it.
  Transfer(const Endpoint& endpoint, std::string_view path, const std::vector<Header>& headers,
           Clock::time_point deadline, BodySource body = {});
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// Moves a bounded number of bytes. First it may wait, until the network is ready or `wake`.
  void advance();
  /// Has the body's source asked again.
  void wake();

  [[nodiscard]] Response& response() { return response_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool timed_out() const { return timed_out_; }
  /// Whether the server has ended first, and libcurl may have lost the last of its reply.
  [[nodiscard]] bool may_have_lost_reply() const { return may_have_lost_reply_; }
  /// Why the response did not arrive whole; empty if it did.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  void set_headers(const std::vector<Header>& headers);
  void set_tls();
  void set_callbacks();
  void set_socket_callbacks();
  void cork(bool holds_back);
  [[nodiscard]] bool has_stopped_receiving() const;
  bool take_header(std::string_view line);
  void end(CURLcode outcome);

  const Endpoint& endpoint_;
  Clock::time_point deadline_;
  BodySource body_;
  Response response_;
  std::string failure_;
  std::size_t header_bytes_ = 0;
  std::size_t header_count_ = 0;  // Before the trailers.
  std::size_t idle_steps_ = 0;    // Since bytes last moved.
  std::size_t sent_bytes_ = 0;
  std::vector<curl_socket_t> sockets_;  // One, once it is connected.
  bool is_corked_ = false;
  bool may_have_lost_reply_ = false;
  bool is_connected_ = false;
  bool is_paused_ = false;
  bool has_sent_all_ = false;
  bool has_ended_ = false;
  bool timed_out_ = false;

  // libcurl uses those above until these are gone.
  std::array<char, CURL_ERROR_SIZE> curl_message_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> header_list_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
};

}  // namespace dynmsg::remote
