#include "runtime/remote/transfer.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <thread>
#include <utility>

#include <fmt/format.h>

namespace dynmsg::remote {
namespace {

using namespace std::chrono_literals;

constexpr long connect_seconds = 30;
constexpr std::size_t most_idle_steps = 100;
constexpr std::size_t most_corked_bytes = std::size_t{32} << 10;
constexpr std::size_t most_header_bytes = std::size_t{256} << 10;

std::string_view without_space(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

Clock::time_point deadline_of(const RemoteOptions& options) {
  constexpr auto longest = 24h * 365 * 100;
  const bool has_limit = options.timeout > 0ms && options.timeout < longest;
  return has_limit ? Clock::now() + options.timeout : Clock::time_point::max();
}

std::optional<std::string_view> Response::header(std::string_view name) const {
  for (auto each = headers.rbegin(); each != headers.rend(); ++each) {
    if (each->name == name) return each->value;
  }
  return std::nullopt;
}

template <class Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode outcome = curl().easy_setopt(easy_.get(), option, value)) {
    throw Exception({ErrorCode::unsupported,
                     fmt::format("libcurl refuses its option {}: {}", static_cast<int>(option),
                                 curl().easy_strerror(outcome)),
                     {},
                     "install libcurl 7.84 or later, with TLS and HTTP/2"});
  }
}

Transfer::Transfer(const Endpoint& endpoint, std::string_view path,
                   const std::vector<Header>& headers, Clock::time_point deadline, BodySource body)
    : endpoint_(endpoint),
      deadline_(deadline),
      body_(std::move(body)),
      header_list_(nullptr, curl().slist_free_all),
      multi_(curl().multi_init(), curl().multi_cleanup),
      easy_(curl().easy_init(), curl().easy_cleanup) {
  if (!multi_ || !easy_) throw std::bad_alloc();
  set(CURLOPT_URL, (endpoint.url() + std::string(path)).c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROXY, "");  // Not even one from the environment.
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_ERRORBUFFER, curl_message_.data());
  set(CURLOPT_USERAGENT, "dynmsg");
  if (body_) {
    const bool has_tls = endpoint.url().starts_with("https:");
    set(CURLOPT_POST, 1L);
    set(CURLOPT_HTTP_VERSION,
        long{has_tls ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE});
  }
  set_headers(headers);
  set_tls();
  set_callbacks();
  set_socket_callbacks();
  if (curl().multi_add_handle(multi_.get(), easy_.get()) != CURLM_OK) throw std::bad_alloc();
}

Transfer::~Transfer() { curl().multi_remove_handle(multi_.get(), easy_.get()); }

void Transfer::set_headers(const std::vector<Header>& headers) {
  const auto append = [&](const std::string& line) {
    curl_slist* list = curl().slist_append(header_list_.get(), line.c_str());
    if (list == nullptr) throw std::bad_alloc();
    if (!header_list_) header_list_.reset(list);
  };
  // To libcurl, "name:" removes a header and "name;" is an empty one.
  append("Expect:");
  for (const auto* group : {&headers, &endpoint_.options().headers}) {
    for (const auto& [name, value] : *group) {
      append(value.empty() ? name + ';' : fmt::format("{}: {}", name, value));
    }
  }
  set(CURLOPT_HTTPHEADER, header_list_.get());
}

void Transfer::set_tls() {
  const RemoteOptions& options = endpoint_.options();
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  set(CURLOPT_SSL_VERIFYPEER, options.verify_server ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, options.verify_server ? 2L : 0L);
  if (!options.ca_file.empty()) {
    set(CURLOPT_CAINFO, options.ca_file.c_str());
    // A TLS library that refuses this has no folder of authorities.
    curl().easy_setopt(easy_.get(), CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!options.certificate_file.empty()) set(CURLOPT_SSLCERT, options.certificate_file.c_str());
  if (!options.key_file.empty()) set(CURLOPT_SSLKEY, options.key_file.c_str());
}

// No exception may pass through libcurl. A count that it does not expect ends the transfer.
void Transfer::set_callbacks() {
  const auto on_header = [](char* data, std::size_t, std::size_t size, void* self) -> std::size_t {
    try {
      return static_cast<Transfer*>(self)->take_header({data, size}) ? size : 0;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  };
  const auto on_body = [](char* data, std::size_t, std::size_t size, void* self) -> std::size_t {
    try {
      Transfer& transfer = *static_cast<Transfer*>(self);
      transfer.idle_steps_ = 0;
      transfer.response_.body.append(data, size);
      return size;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  };
  const auto on_room = [](char* data, std::size_t, std::size_t size, void* self) -> std::size_t {
    Transfer& transfer = *static_cast<Transfer*>(self);
    const std::optional<std::size_t> count = transfer.body_({data, size});
    transfer.is_paused_ = !count;
    transfer.idle_steps_ = 0;
    transfer.sent_bytes_ += count.value_or(0);
    transfer.has_sent_all_ = count == 0U;
    if (transfer.has_sent_all_) transfer.wake();
    return count.value_or(CURL_READFUNC_PAUSE);
  };
  // libcurl would by itself repeat a request whose stream was refused.
  const auto on_connected = [](void* self, char*, char*, int, int) -> int {
    Transfer& transfer = *static_cast<Transfer*>(self);
    if (std::exchange(transfer.is_connected_, true)) return CURL_PREREQFUNC_ABORT;
    if (transfer.body_) transfer.cork(true);
    return CURL_PREREQFUNC_OK;
  };
  set(CURLOPT_HEADERFUNCTION, +on_header);
  set(CURLOPT_WRITEFUNCTION, +on_body);
  set(CURLOPT_READFUNCTION, +on_room);
  set(CURLOPT_PREREQFUNCTION, +on_connected);
  for (const CURLoption option :
       {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_PREREQDATA}) {
    set(option, static_cast<void*>(this));
  }
}

void Transfer::set_socket_callbacks() {
  const auto on_open = [](void* self, curl_socket_t socket, curlsocktype) -> int {
    try {
      static_cast<Transfer*>(self)->sockets_.push_back(socket);
      return CURL_SOCKOPT_OK;
    } catch (const std::bad_alloc&) {
      return CURL_SOCKOPT_ERROR;
    }
  };
  const auto on_close = [](void* self, curl_socket_t socket) -> int {
    std::erase(static_cast<Transfer*>(self)->sockets_, socket);
    return ::close(socket);
  };
  set(CURLOPT_SOCKOPTFUNCTION, +on_open);
  set(CURLOPT_CLOSESOCKETFUNCTION, +on_close);
  set(CURLOPT_SOCKOPTDATA, static_cast<void*>(this));
  set(CURLOPT_CLOSESOCKETDATA, static_cast<void*>(this));
}

// A short request thereby leaves in one piece with its end, so a server that refuses it has no
// cause to reset the stream.
void Transfer::cork(bool holds_back) {
  is_corked_ = holds_back;
  const int value = holds_back ? 1 : 0;
  for (const curl_socket_t socket : sockets_) {
    ::setsockopt(socket, IPPROTO_TCP, TCP_CORK, &value, sizeof value);
  }
}

bool Transfer::has_stopped_receiving() const {
  if (sockets_.size() != 1 || sockets_[0] >= FD_SETSIZE) return false;
  std::array<fd_set, 3> sets{};
  int highest = -1;
  curl().multi_fdset(multi_.get(), sets.data(), &sets[1], &sets[2], &highest);
  return highest < 0;
}

bool Transfer::take_header(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > most_header_bytes) {
    failure_ = fmt::format("the reply's headers have more than {} bytes", most_header_bytes);
    return false;
  }
  line = without_space(line);
  if (line.empty()) {
    if (!response_.has_headers) header_count_ = response_.headers.size();
    response_.has_headers = response_.status >= 200;
  } else if (line.starts_with("HTTP/") && !response_.has_headers) {
    const std::string_view code = line.substr(line.find(' ') + 1);
    std::from_chars(code.data(), code.data() + code.size(), response_.status);
    response_.is_http2 = line.starts_with("HTTP/2");
    response_.headers.clear();
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    response_.headers.push_back(
        {lower_case(line.substr(0, colon)), std::string(without_space(line.substr(colon + 1)))});
  }
  return true;
}

void Transfer::advance() {
  if (has_ended_) return;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  if (left <= 0ms) {
    has_ended_ = timed_out_ = true;
    failure_ = fmt::format("the timeout of {} s passed {}",
                           static_cast<double>(endpoint_.options().timeout.count()) / 1000,
                           is_connected_ ? "before the reply had ended" : "while connecting");
    return;
  }
  // While the server takes no more, libcurl 7.88 does not wait, but spins.
  if (++idle_steps_ > most_idle_steps) std::this_thread::sleep_for(2ms);
  const auto wait = static_cast<int>(std::min(left, 1000ms).count());
  if (curl().multi_poll(multi_.get(), nullptr, 0, wait, nullptr) != CURLM_OK) {
    return end(CURLE_OUT_OF_MEMORY);
  }
  if (is_paused_ && body_({})) {
    is_paused_ = false;
    if (const CURLcode fault = curl().easy_pause(easy_.get(), CURLPAUSE_CONT)) return end(fault);
  }
  if (has_sent_all_) {
    // If the server has ended first, libcurl 7.88 misses that the end of the request closes the
    // stream. Resuming makes it look.
    curl().easy_pause(easy_.get(), CURLPAUSE_SEND);
    curl().easy_pause(easy_.get(), CURLPAUSE_CONT);
  }
  const bool had_sent_all = has_sent_all_;
  int count = 0;
  if (curl().multi_perform(multi_.get(), &count) != CURLM_OK) return end(CURLE_OUT_OF_MEMORY);
  if (const CURLMsg* done = curl().multi_info_read(multi_.get(), &count)) end(done->data.result);
  if (is_corked_ && (is_paused_ || has_sent_all_ || sent_bytes_ > most_corked_bytes)) cork(false);
  if (!curl().loses_reply_at_reset || !body_ || !is_connected_ || had_sent_all) return;
  // Only a reset ends a reply while its request goes on.
  const bool has_trailers = response_.has_headers && response_.headers.size() > header_count_;
  if (has_trailers || (is_paused_ && !has_ended_ && has_stopped_receiving())) {
    has_ended_ = may_have_lost_reply_ = true;
  }
}

void Transfer::wake() { curl().multi_wakeup(multi_.get()); }

void Transfer::end(CURLcode outcome) {
  has_ended_ = true;
  if (outcome == CURLE_OK || !failure_.empty()) return;
  if (outcome == CURLE_ABORTED_BY_CALLBACK || outcome == CURLE_SEND_FAIL_REWIND) {
    failure_ = "the server refused the request";
    return;
  }
  const char* cause = curl_message_[0] != 0 ? curl_message_.data() : curl().easy_strerror(outcome);
  const char* stage = response_.has_headers ? "the reply was cut off"
                      : is_connected_       ? "no valid reply came"
                                            : "cannot connect";
  failure_ = fmt::format("{}: {}", stage, endpoint_.redacted(without_space(cause)));
}

}  // namespace dynmsg::remote
