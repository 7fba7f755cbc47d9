// The C interface to whole messages.

#include <algorithm>

#include <dynmsg/json.hpp>

#include "runtime/capi/c_handles.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

namespace {

/// Refuses all but the bits that a function takes, so that later releases can give them a meaning.
class Flags {
 public:
  Flags(uint32_t given, uint32_t allowed) : given_(given) {
    if ((given & ~allowed) == 0) return;
    detail::raise({ErrorCode::invalid_argument,
                   "this function does not take the flags " + std::to_string(given & ~allowed)});
  }
  [[nodiscard]] bool has(dynmsg_flag flag) const { return (given_ & flag) != 0; }

 private:
  uint32_t given_;
};

bool allows_partial(uint32_t flags) {
  return Flags(flags, DYNMSG_ALLOW_PARTIAL).has(DYNMSG_ALLOW_PARTIAL);
}

CompareOptions compare_options(uint32_t bits) {
  const Flags flags(bits, DYNMSG_IGNORE_UNKNOWN | DYNMSG_UNPACK_ANY);
  return {.ignore_unknown_fields = flags.has(DYNMSG_IGNORE_UNKNOWN),
          .unpack_any = flags.has(DYNMSG_UNPACK_ANY)};
}

}  // namespace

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
  return message != nullptr ? lend_to_c(message->message.ref()) : dynmsg_ref{};
}

dynmsg_error* dynmsg_parse(const dynmsg_type* type, const void* data, size_t size, uint32_t flags,
                           dynmsg_message** message) {
  return guarded([&] {
    auto& result = result_at(message);
    const ParseOptions options{.allow_partial = allows_partial(flags)};
    result = give_to_c(borrow_from_c(type).parse(bytes_at(data, size), options).value());
  });
}

dynmsg_error* dynmsg_serialize(dynmsg_view message, uint32_t flags, dynmsg_buffer* bytes) {
  return guarded([&] {
    auto& result = result_at(bytes);
    const SerializeOptions options{.allow_partial = allows_partial(flags)};
    result = buffer_of(borrow_from_c(message).serialize(options).value());
  });
}

dynmsg_error* dynmsg_from_json(const dynmsg_type* type, const char* text, size_t size,
                               uint32_t flags, dynmsg_message** message) {
  return guarded([&] {
    auto& result = result_at(message);
    const Flags given(flags, DYNMSG_ALLOW_PARTIAL | DYNMSG_IGNORE_UNKNOWN);
    const JsonParseOptions options{.ignore_unknown_keys = given.has(DYNMSG_IGNORE_UNKNOWN),
                                   .allow_partial = given.has(DYNMSG_ALLOW_PARTIAL)};
    result = give_to_c(from_json(borrow_from_c(type), bytes_at(text, size), options).value());
  });
}

dynmsg_error* dynmsg_to_json(dynmsg_view message, uint32_t flags, dynmsg_buffer* text) {
  return guarded([&] {
    auto& result = result_at(text);
    const Flags given(flags, DYNMSG_PROTO_NAMES | DYNMSG_ENUMS_AS_NUMBERS | DYNMSG_PRINT_DEFAULTS);
    const JsonPrintOptions options{.proto_names = given.has(DYNMSG_PROTO_NAMES),
                                   .enums_as_numbers = given.has(DYNMSG_ENUMS_AS_NUMBERS),
                                   .print_defaults = given.has(DYNMSG_PRINT_DEFAULTS)};
    result = buffer_of(to_json(borrow_from_c(message), options).value());
  });
}

dynmsg_error* dynmsg_convert(dynmsg_view source, const dynmsg_type* type, uint32_t flags,
                             dynmsg_message** message) {
  return guarded([&] {
    auto& result = result_at(message);
    const ParseOptions options{.allow_partial = allows_partial(flags)};
    result = give_to_c(borrow_from_c(source).convert_to(borrow_from_c(type), options).value());
  });
}

dynmsg_error* dynmsg_equal(dynmsg_view left, dynmsg_view right, uint32_t flags, bool* equal) {
  return guarded([&] {
    auto& result = result_at(equal);
    result = borrow_from_c(left).equals(borrow_from_c(right), compare_options(flags));
  });
}

dynmsg_error* dynmsg_hash(dynmsg_view message, uint32_t flags, size_t* hash) {
  return guarded([&] {
    auto& result = result_at(hash);
    result = borrow_from_c(message).hash(compare_options(flags));
  });
}

dynmsg_error* dynmsg_fingerprint(dynmsg_view message, uint32_t flags, uint8_t fingerprint[16]) {
  return guarded([&] {
    std::ranges::copy(Fingerprint().bytes, &result_at(fingerprint));
    const Fingerprint found = borrow_from_c(message).fingerprint(compare_options(flags));
    std::ranges::copy(found.bytes, fingerprint);
  });
}
