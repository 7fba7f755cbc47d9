#pragma once

#include <dynmsg/dynmsg.h>
#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

// Between the C++ interface and the handles of `dynmsg.h`. No message or schema is copied, so both
// sides must use one copy of the library. A null handle throws `Exception`, unless said otherwise.

namespace dynmsg {

/// Valid while anything holds the schema. C code takes a hold with `dynmsg_schema_retain`.
[[nodiscard]] DYNMSG_API const dynmsg_schema* lend_to_c(const Schema& schema) noexcept;
[[nodiscard]] DYNMSG_API const dynmsg_type* lend_to_c(const MessageType& type) noexcept;
/// Valid as long as the argument is. Of an owner, lend `view()` or `ref()`.
[[nodiscard]] DYNMSG_API dynmsg_view lend_to_c(MessageView message) noexcept;
[[nodiscard]] DYNMSG_API dynmsg_ref lend_to_c(MessageRef message) noexcept;

/// The result holds the schema, and the handle's own hold stays with its owner.
[[nodiscard]] DYNMSG_API Schema borrow_from_c(const dynmsg_schema* schema);
[[nodiscard]] DYNMSG_API MessageType borrow_from_c(const dynmsg_type* type);
/// Valid as long as the handle is.
[[nodiscard]] DYNMSG_API MessageView borrow_from_c(dynmsg_view message);
[[nodiscard]] DYNMSG_API MessageRef borrow_from_c(dynmsg_ref message);
[[nodiscard]] DYNMSG_API DynamicMessage& borrow_from_c(dynmsg_message* message);

/// The receiver frees the message with `dynmsg_message_free`. Its views and refs stay valid.
[[nodiscard]] DYNMSG_API dynmsg_message* give_to_c(DynamicMessage message);
/// Frees the handle, and keeps the message. Its views and refs stay valid.
[[nodiscard]] DYNMSG_API DynamicMessage take_from_c(dynmsg_message* message);

/// The receiver frees the error with `dynmsg_error_free`.
[[nodiscard]] DYNMSG_API dynmsg_error* give_to_c(const Error& error) noexcept;
/// Frees the handle. Null is success, and `DYNMSG_OUT_OF_MEMORY` throws `std::bad_alloc`.
[[nodiscard]] DYNMSG_API Result<void> take_from_c(dynmsg_error* error);

/// For a `catch` block in a function that C calls: the exception in flight, whatever it is, as an
/// error to return. One that is not dynmsg's has the code `DYNMSG_INVALID_ARGUMENT`.
[[nodiscard]] DYNMSG_API dynmsg_error* give_exception_to_c() noexcept;

}  // namespace dynmsg
