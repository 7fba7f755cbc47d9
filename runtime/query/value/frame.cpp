#include "runtime/query/value/frame.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace dynmsg::detail::cel {

void refuse(std::size_t offset, ErrorCode code, std::string message, std::string hint) {
  raise({code, std::move(message), {.offset = offset}, std::move(hint)});
}

QueryValue Frame::fail(ErrorCode code, std::string message, std::string hint) {
  constexpr std::uint64_t error_cost = 100;
  charge(error_cost + message.size() / 4);
  error = Error(code, std::move(message), {.offset = offset}, std::move(hint));
  return failure();
}

QueryValue Frame::fail(const Error& cause) {
  if (cause.code() == ErrorCode::limit_exceeded) refuse(offset, cause.code(), cause.message());
  return fail(cause.code(), cause.message(), cause.hint());
}

void Frame::refuse_cost() const {
  refuse(offset, ErrorCode::limit_exceeded,
         fmt::format("the expression costs more than the limit of {} steps",
                     settings.limits.max_cost));
}

std::size_t Frame::memory_left() const {
  const std::size_t limit = settings.limits.max_memory;
  return limit - std::min(limit, Storage::used(arena) - memory_before_);
}

void Frame::expect_room(std::size_t size) const {
  const std::size_t limit = settings.limits.max_memory;
  if (size <= limit && Storage::used(arena) - memory_before_ <= limit - size) return;
  refuse(offset, ErrorCode::limit_exceeded,
         fmt::format("the expression needs more memory than the limit of {} bytes", limit));
}

void Frame::expect_depth(std::size_t depth) const {
  if (depth <= settings.limits.max_depth) return;
  refuse(offset, ErrorCode::limit_exceeded,
         fmt::format("a value is nested deeper than the limit of {}", settings.limits.max_depth));
}

std::string& Frame::buffer() {
  std::string& text = Storage::of(arena).buffer;
  text.clear();
  return text;
}

void Frame::append(std::string& out, std::string_view text) {
  charge(2 + text.size() / 16);
  expect_room(out.size() + text.size());
  out += text;
}

QueryValue Frame::keep(std::string_view text, QueryKind kind) {
  charge_bytes(text.size());
  char* copy = allocate<char>(text.size());
  return Values::span(kind, copy, text.copy(copy, text.size()));
}

}  // namespace dynmsg::detail::cel
