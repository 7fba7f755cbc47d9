// Errors, buffers, and the bridge between C handles and C++ objects.

#include "runtime/capi/c_handles.hpp"

#include <memory>
#include <new>
#include <stdexcept>

using namespace dynmsg;
using namespace dynmsg::detail;

struct dynmsg_error {
  Exception exception;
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

Source source_behind(dynmsg_view message) {
  return {static_cast<const MessageDef*>(not_null(message.opaque[0], "the message")),
          static_cast<const Message*>(not_null(message.opaque[1], "the message"))};
}

}  // namespace

void detail::raise_null(const char* what) {
  raise({ErrorCode::invalid_argument, std::string(what) + " is null"});
}

std::string_view detail::bytes_at(const void* data, std::size_t size) {
  if (size == 0) return "";
  return {static_cast<const char*>(not_null(data, "the data")), size};
}

dynmsg_buffer detail::buffer_of(std::string bytes) {
  auto* owner = new std::string(std::move(bytes));
  return {owner->c_str(), owner->size(), owner};
}

const dynmsg_schema* dynmsg::lend_to_c(const Schema& schema) noexcept {
  return handle_of(&Access::data(schema));
}

const dynmsg_type* dynmsg::lend_to_c(const MessageType& type) noexcept {
  return handle_of(&Access::def(type));
}

dynmsg_view dynmsg::lend_to_c(MessageView message) noexcept {
  const Source source = Access::source(message);
  return {{source.type, source.data}};
}

dynmsg_ref dynmsg::lend_to_c(MessageRef message) noexcept {
  return {lend_to_c(message.view()), Access::target(message).arena};
}

Schema dynmsg::borrow_from_c(const dynmsg_schema* schema) {
  return Access::make<Schema>(&data_of(schema));
}

MessageType dynmsg::borrow_from_c(const dynmsg_type* type) {
  return Access::make<MessageType>(&def_of(type));
}

MessageView dynmsg::borrow_from_c(dynmsg_view message) {
  return Access::make<MessageView>(source_behind(message));
}

MessageRef dynmsg::borrow_from_c(dynmsg_ref message) {
  const Source source = source_behind(message.view);
  auto* arena = static_cast<Arena*>(not_null(message.opaque, "the message"));
  return Access::make<MessageRef>(Target{source.type, const_cast<Message*>(source.data), arena});
}

dynmsg_message* dynmsg::give_to_c(DynamicMessage message) {
  static_cast<void>(Access::target(message));
  return new dynmsg_message{std::move(message)};
}

DynamicMessage dynmsg::take_from_c(dynmsg_message* message) {
  const std::unique_ptr<dynmsg_message> handle(not_null(message, "the message"));
  return std::move(handle->message);
}

dynmsg_error* dynmsg::give_to_c(const Error& error) noexcept {
  try {
    return new dynmsg_error{Exception(error)};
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

void dynmsg_buffer_free(dynmsg_buffer* buffer) {
  if (buffer == nullptr) return;
  delete static_cast<std::string*>(buffer->opaque);
  *buffer = {};
}
