// The C interface to the wire format, JSON and the text format.

#include <dynmsg/json.hpp>
#include <dynmsg/text.hpp>

#include "runtime/capi/c_handles.hpp"
#include "runtime/capi/c_options.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

namespace {

constexpr uint32_t json_flags =
    DYNMSG_PROTO_NAMES | DYNMSG_ENUMS_AS_NUMBERS | DYNMSG_PRINT_DEFAULTS;

bool allows_partial(uint32_t flags) {
  return Flags(flags, DYNMSG_ALLOW_PARTIAL).has(DYNMSG_ALLOW_PARTIAL);
}

JsonPrintOptions json_options_of(Flags flags, size_t indent) {
  return {.proto_names = flags.has(DYNMSG_PROTO_NAMES),
          .enums_as_numbers = flags.has(DYNMSG_ENUMS_AS_NUMBERS),
          .print_defaults = flags.has(DYNMSG_PRINT_DEFAULTS),
          .indent = indent};
}

}  // namespace

Format detail::format_of(int number) { return enum_of(number, Format::txtpb, "dynmsg_format"); }

EncodeOptions detail::encode_options_at(const dynmsg_encode_options* pointer) {
  const auto given = options_at(pointer);
  if (given.indent > 100) detail::raise({ErrorCode::out_of_range, "the indent is above 100"});
  const bool canonical = (given.flags & DYNMSG_CANONICAL) != 0;
  const uint32_t compare_flags = canonical ? DYNMSG_IGNORE_UNKNOWN | DYNMSG_UNPACK_ANY : 0;
  const Flags flags(given.flags, json_flags | compare_flags | DYNMSG_ALLOW_PARTIAL |
                                     DYNMSG_SINGLE_LINE | DYNMSG_CANONICAL);
  EncodeOptions options{.allow_partial = flags.has(DYNMSG_ALLOW_PARTIAL),
                        .single_line = flags.has(DYNMSG_SINGLE_LINE),
                        .json = json_options_of(flags, given.indent),
                        .limits = limits_of(given.max_depth, given.max_size)};
  if (canonical) options.canonical = compare_options_of(given.flags & compare_flags);
  return options;
}

dynmsg_error* dynmsg_parse(const dynmsg_type* type, const void* data, size_t size, uint32_t flags,
                           dynmsg_message** message) {
  return produce(message, [&] {
    const ParseOptions options{.allow_partial = allows_partial(flags)};
    return give_to_c(borrow_from_c(type).parse(bytes_at(data, size), options).value());
  });
}

dynmsg_error* dynmsg_serialize(dynmsg_view message, uint32_t flags, dynmsg_buffer* bytes) {
  return produce(bytes, [&] {
    const SerializeOptions options{.allow_partial = allows_partial(flags)};
    return buffer_of(borrow_from_c(message).serialize(options).value());
  });
}

dynmsg_error* dynmsg_convert(dynmsg_view source, const dynmsg_type* type, uint32_t flags,
                             dynmsg_message** message) {
  return produce(message, [&] {
    const ParseOptions options{.allow_partial = allows_partial(flags)};
    return give_to_c(borrow_from_c(source).convert_to(borrow_from_c(type), options).value());
  });
}

dynmsg_error* dynmsg_from_json(const dynmsg_type* type, const char* text, size_t size,
                               uint32_t flags, dynmsg_message** message) {
  return produce(message, [&] {
    const Flags given(flags, DYNMSG_ALLOW_PARTIAL | DYNMSG_IGNORE_UNKNOWN);
    const JsonParseOptions options{.ignore_unknown_keys = given.has(DYNMSG_IGNORE_UNKNOWN),
                                   .allow_partial = given.has(DYNMSG_ALLOW_PARTIAL)};
    return give_to_c(from_json(borrow_from_c(type), bytes_at(text, size), options).value());
  });
}

dynmsg_error* dynmsg_to_json(dynmsg_view message, uint32_t flags, dynmsg_buffer* text) {
  return produce(text, [&] {
    const JsonPrintOptions options = json_options_of(Flags(flags, json_flags), 0);
    return buffer_of(to_json(borrow_from_c(message), options).value());
  });
}

dynmsg_error* dynmsg_from_text(const dynmsg_type* type, const char* text, size_t size,
                               uint32_t flags, dynmsg_message** message) {
  return produce(message, [&] {
    const TextParseOptions options{.allow_partial = allows_partial(flags)};
    return give_to_c(from_text(borrow_from_c(type), bytes_at(text, size), options).value());
  });
}

dynmsg_error* dynmsg_to_text(dynmsg_view message, uint32_t flags, dynmsg_buffer* text) {
  return produce(text, [&] {
    const bool single_line = Flags(flags, DYNMSG_SINGLE_LINE).has(DYNMSG_SINGLE_LINE);
    return buffer_of(to_text(borrow_from_c(message), {.single_line = single_line}).value());
  });
}

dynmsg_error* dynmsg_decode(dynmsg_message* message, int format, const void* data, size_t size,
                            const dynmsg_decode_options* options) {
  return guarded([&] {
    const DecodeOptions chosen = decode_options_at(options);
    DynamicMessage& target = borrow_from_c(message);
    decode(target, bytes_at(data, size), format_of(format), chosen).value();
    drop_unknown_if_asked(target, format_of(format), chosen);
  });
}

dynmsg_error* dynmsg_encode(dynmsg_view message, int format, const dynmsg_encode_options* options,
                            dynmsg_buffer* bytes) {
  return produce(bytes, [&] {
    const EncodeOptions chosen = encode_options_at(options);
    return buffer_of(encode(borrow_from_c(message), format_of(format), chosen).value());
  });
}
