// The C interface to whole messages.

#include <algorithm>
#include <new>

#include "runtime/capi/c_handles.hpp"
#include "runtime/capi/c_options.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

dynmsg_error* dynmsg_message_new(const dynmsg_type* type, dynmsg_message** message) {
  return guarded([&] {
    auto& result = result_at(message);
    result = give_to_c(DynamicMessage(borrow_from_c(type)));
  });
}

dynmsg_error* dynmsg_message_copy(dynmsg_view source, dynmsg_message** message) {
  return guarded([&] {
    auto& result = result_at(message);
    result = give_to_c(DynamicMessage(borrow_from_c(source)));
  });
}

void dynmsg_message_free(dynmsg_message* message) { delete message; }

dynmsg_view dynmsg_message_view(const dynmsg_message* message) {
  return message != nullptr ? lend_to_c(message->message.view()) : dynmsg_view{};
}

dynmsg_ref dynmsg_message_ref(dynmsg_message* message) {
  try {
    return message != nullptr ? lend_to_c(message->message.ref()) : dynmsg_ref{};
  } catch (const std::bad_alloc&) {  // Only if C++ has moved the content away.
    return {};
  }
}

dynmsg_error* dynmsg_equal(dynmsg_view left, dynmsg_view right, uint32_t flags, bool* equal) {
  return guarded([&] {
    auto& result = result_at(equal);
    result = borrow_from_c(left).equals(borrow_from_c(right), compare_options_of(flags));
  });
}

dynmsg_error* dynmsg_hash(dynmsg_view message, uint32_t flags, size_t* hash) {
  return guarded([&] {
    auto& result = result_at(hash);
    result = borrow_from_c(message).hash(compare_options_of(flags));
  });
}

dynmsg_error* dynmsg_fingerprint(dynmsg_view message, uint32_t flags, uint8_t fingerprint[16]) {
  return guarded([&] {
    std::ranges::copy(Fingerprint().bytes, &result_at(fingerprint));
    const Fingerprint found = borrow_from_c(message).fingerprint(compare_options_of(flags));
    std::ranges::copy(found.bytes, fingerprint);
  });
}
