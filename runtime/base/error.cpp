#include <dynmsg/error.hpp>

#include <utility>

#include <fmt/format.h>

#include <dynmsg/result.hpp>

#include "runtime/base/error_subcode.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg {

struct Error::Details {
  ErrorCode code;
  std::string message;
  Place place;
  std::string hint;
  detail::ErrorSubcode subcode = detail::ErrorSubcode::none;
};

Error::Error(ErrorCode code, std::string message, Place place, std::string hint)
    : Error(Details{code, std::move(message), std::move(place), std::move(hint)}) {}
Error::Error(Details details) : details_(std::make_shared<const Details>(std::move(details))) {}
Error::Error(const Error& other) noexcept = default;
Error& Error::operator=(const Error& other) noexcept = default;
Error::~Error() = default;

ErrorCode Error::code() const noexcept { return details_->code; }
const std::string& Error::message() const noexcept { return details_->message; }
const Place& Error::place() const noexcept { return details_->place; }
const std::string& Error::hint() const noexcept { return details_->hint; }

Error Error::with_place(Place place) const {
  return Error(Details{code(), message(), std::move(place), hint(), details_->subcode});
}

Error Error::with_file(std::string file) const {
  Place moved = place();
  moved.file = std::move(file);
  return with_place(std::move(moved));
}

Error Error::with_hint(std::string hint) const {
  return Error(Details{code(), message(), place(), std::move(hint), details_->subcode});
}

std::string Error::to_string() const {
  const Place& at = place();
  std::string where;
  const auto add = [&](const std::string& part) { where += (where.empty() ? "" : ", ") + part; };
  if (at.record) add(fmt::format("record {}", *at.record));
  if (at.line) add(fmt::format("line {}", *at.line));
  if (at.column) add(fmt::format("column {}", *at.column));
  if (at.offset && !at.line) add(fmt::format("byte {}", *at.offset));
  if (!at.path.empty()) add(at.path);

  std::string text = at.file.empty() ? "" : at.file + ": ";
  if (!where.empty()) text += where + ": ";
  text = detail::printable(text + message());
  if (!hint().empty()) text += "\n  hint: " + detail::printable(hint());
  return text;
}

Exception::Exception(const Error& error)
    : error_(error), text_(std::make_shared<const std::string>(error.to_string())) {}

const char* Exception::what() const noexcept { return text_->c_str(); }

namespace detail {

Error ErrorAccess::with_subcode(const Error& error, ErrorSubcode subcode) {
  return Error(Error::Details{error.code(), error.message(), error.place(), error.hint(), subcode});
}

ErrorSubcode ErrorAccess::subcode(const Error& error) noexcept { return error.details_->subcode; }

void raise(const Error& error) { throw Exception(error); }

void raise_no_error() {
  raise({ErrorCode::invalid_argument, "asked for the error of a result that has none"});
}

Error too_deep(std::size_t limit) {
  return {ErrorCode::limit_exceeded, fmt::format("nested deeper than the limit of {}", limit)};
}

Error too_large(std::size_t limit) {
  return {ErrorCode::limit_exceeded, fmt::format("larger than the limit of {} bytes", limit)};
}

Error too_much_memory(std::size_t limit) {
  return {ErrorCode::limit_exceeded,
          fmt::format("the message needs more memory than the limit of {} bytes", limit)};
}

}  // namespace detail
}  // namespace dynmsg
