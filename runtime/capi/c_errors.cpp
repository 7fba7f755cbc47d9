// Errors as C sees them.

#include <memory>
#include <new>
#include <optional>
#include <stdexcept>

#include "runtime/capi/c_calls.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

struct dynmsg_error {
  explicit dynmsg_error(const Error& error) : exception(error) {
    const auto number = [](std::optional<uint64_t> known) {
      return known ? static_cast<int64_t>(*known) : -1;
    };
    const Place& parts = exception.error().place();
    place = {parts.file.c_str(),   parts.path.c_str(), number(parts.record),
             number(parts.offset), number(parts.line), number(parts.column)};
  }

  Exception exception;
  dynmsg_place place{};
};

namespace {

static_assert(DYNMSG_MALFORMED == static_cast<int>(ErrorCode::malformed) &&
              DYNMSG_IO == static_cast<int>(ErrorCode::io));

/// The one error that needs no memory. Only its address is used.
dynmsg_error* out_of_memory() noexcept {
  alignas(dynmsg_error) static constexpr char mark = 0;
  return reinterpret_cast<dynmsg_error*>(const_cast<char*>(&mark));
}

Error current_error() {
  if (!std::current_exception()) return {ErrorCode::invalid_argument, "no exception is in flight"};
  try {
    throw;
  } catch (const Exception& exception) {
    return exception.error();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    return {ErrorCode::invalid_argument, exception.what()};
  } catch (...) {
    return {ErrorCode::invalid_argument, "an exception of unknown type"};
  }
}

}  // namespace

dynmsg_error* dynmsg::give_to_c(const Error& error) noexcept {
  try {
    return new dynmsg_error(error);
  } catch (...) {
    return out_of_memory();
  }
}

Result<void> dynmsg::take_from_c(dynmsg_error* error) {
  if (error == nullptr) return {};
  if (error == out_of_memory()) throw std::bad_alloc();
  const std::unique_ptr<dynmsg_error> handle(error);
  return handle->exception.error();
}

dynmsg_error* dynmsg::give_exception_to_c() noexcept {
  try {
    return give_to_c(current_error());
  } catch (...) {
    return out_of_memory();
  }
}

int dynmsg_error_code(const dynmsg_error* error) {
  if (error == nullptr) return DYNMSG_OK;
  if (error == out_of_memory()) return DYNMSG_OUT_OF_MEMORY;
  return static_cast<int>(error->exception.error().code());
}

const char* dynmsg_error_text(const dynmsg_error* error) {
  if (error == nullptr) return "";
  return error == out_of_memory() ? "out of memory" : error->exception.what();
}

const char* dynmsg_error_message(const dynmsg_error* error) {
  if (error == nullptr || error == out_of_memory()) return dynmsg_error_text(error);
  return error->exception.error().message().c_str();
}

const char* dynmsg_error_hint(const dynmsg_error* error) {
  if (error == nullptr || error == out_of_memory()) return "";
  return error->exception.error().hint().c_str();
}

const dynmsg_place* dynmsg_error_place(const dynmsg_error* error) {
  static constexpr dynmsg_place nowhere{"", "", -1, -1, -1, -1};
  return error == nullptr || error == out_of_memory() ? &nowhere : &error->place;
}

dynmsg_error* dynmsg_error_new(int code, const char* text) {
  if (code == DYNMSG_OUT_OF_MEMORY) return out_of_memory();
  return guarded([&] {
    if (code < DYNMSG_MALFORMED || code > DYNMSG_IO) {
      detail::raise({ErrorCode::invalid_argument, std::to_string(code) + " is no error's code"});
    }
    detail::raise({static_cast<ErrorCode>(code), not_null(text, "the error's text")});
  });
}

void dynmsg_error_free(dynmsg_error* error) {
  if (error != out_of_memory()) delete error;
}
