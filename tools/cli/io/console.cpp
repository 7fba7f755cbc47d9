#include "io/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

namespace dynmsg::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view erase_line = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_capable_terminal(int descriptor) {
  return ::isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

void print_labelled(std::string_view label, Style style, const Error& error,
                    std::string_view excerpt = {}) {
  std::string text = error.to_string() + '\n';
  if (!excerpt.empty()) text.insert(text.find('\n') + 1, fmt::format("{}\n", excerpt));
  write_to_stderr(fmt::format(
      "{} {}", shows_colour(STDERR_FILENO) ? painted(style, label) : std::string(label), text));
}

}  // namespace

bool shows_colour(int descriptor) {
  return is_capable_terminal(descriptor) && environment("NO_COLOR").empty();
}

std::string painted(Style style, std::string_view text) {
  constexpr std::array codes{1, 2, 31, 32, 33, 36};  // In the order of `Style`.
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(style)], text);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void reserve_standard_descriptors() noexcept {
#ifdef O_PATH
  constexpr int unusable = O_PATH;
#else
  constexpr int unusable = O_RDONLY;
#endif
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // This takes the lowest free number. A folder, unlike /dev/null, cannot pass for empty data.
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/", unusable);
  }
}

void write_to_stderr(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t count = ::write(STDERR_FILENO, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd ready{STDERR_FILENO, POLLOUT, 0};
      ::poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

void print_error(const Error& error, std::string_view excerpt) {
  print_labelled("error:", Style::red, error, excerpt);
}
void print_warning(const Error& error) { print_labelled("warning:", Style::yellow, error); }

Progress::Progress() : enabled_(is_capable_terminal(STDERR_FILENO)), next_(Clock::now() + 500ms) {}

bool Progress::due() const { return enabled_ && Clock::now() >= next_; }

void Progress::draw(std::uint64_t records, std::uint64_t bytes,
                    std::optional<std::uint64_t> total_bytes) {
  constexpr std::uint64_t width = 24;
  std::string bar;
  if (total_bytes && *total_bytes > 0) {
    const std::uint64_t percent = std::min(bytes, *total_bytes) * 100 / *total_bytes;
    bar = fmt::format("[{:{}}] {:3}%  ", std::string(percent * width / 100, '#'), width, percent);
  }
  write_to_stderr(fmt::format("{}{}{:.1f} MB  {}", erase_line, bar,
                              static_cast<double>(bytes) / 1e6, counted(records, "record")));
  visible_ = true;
  next_ = Clock::now() + 100ms;
}

void Progress::clear() noexcept {
  if (std::exchange(visible_, false)) write_to_stderr(erase_line);
}

void Progress::stop() noexcept {
  clear();
  enabled_ = false;
}

}  // namespace dynmsg::cli
