// The version, buffers, and the bridge between C handles and C++ objects.

#include "runtime/capi/c_handles.hpp"

#include <memory>

using namespace dynmsg;
using namespace dynmsg::detail;

namespace {

Source source_behind(dynmsg_view message) {
  return {static_cast<const MessageDef*>(not_null(message.opaque[0], "the message")),
          static_cast<const Message*>(not_null(message.opaque[1], "the message"))};
}

}  // namespace

dynmsg_buffer detail::buffer_of(std::string&& bytes) {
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

DynamicMessage& dynmsg::borrow_from_c(dynmsg_message* message) {
  return not_null(message, "the message")->message;
}

dynmsg_message* dynmsg::give_to_c(DynamicMessage message) {
  static_cast<void>(Access::target(message));
  return new dynmsg_message{std::move(message)};
}

DynamicMessage dynmsg::take_from_c(dynmsg_message* message) {
  const std::unique_ptr<dynmsg_message> handle(not_null(message, "the message"));
  return std::move(handle->message);
}

int dynmsg_version_number() { return DYNMSG_VERSION_NUMBER; }
const char* dynmsg_version_string() { return DYNMSG_VERSION_STRING; }

void dynmsg_buffer_free(dynmsg_buffer* buffer) {
  if (buffer == nullptr) return;
  delete static_cast<std::string*>(buffer->opaque);
  *buffer = {};
}
