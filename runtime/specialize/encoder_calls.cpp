#include "runtime/specialize/encoder_calls.hpp"

#include "runtime/specialize/catching.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail::encoder_calls {

char* field(WriteCall& call, char* at, const FieldTable& field, const Cell& cell,
            std::ptrdiff_t levels) noexcept {
  return catching(call, [&] {
    return call.output->room(call.write_field(call.encoder, at, field, cell, levels));
  });
}

char* message(WriteCall& call, char* at, const MessageTable& table, const Message* data,
              std::ptrdiff_t levels) noexcept {
  return catching(call, [&] {
    return call.output->room(call.write_message(call.encoder, at, table, data, levels));
  });
}

char* room(WriteCall& call, char* at) noexcept {
  return catching(call, [&] { return at != nullptr ? call.output->room(at) : nullptr; });
}

char* counted(WriteCall& call, char* at, const char* bytes, std::size_t size) noexcept {
  return catching(call, [&] {
    return call.output->room(
        write_varint_before(call.output->add_lasting(at, {bytes, size}), size));
  });
}

void* push_sorted(WriteCall& call, const FieldTable& field, const Cell& map) noexcept {
  return catching(call, [&] {
    call.key_order->push_back({0, nullptr});
    append_in_key_order(map, field.child->def->fields[0].kind, *call.key_order);
    return call.key_order;
  });
}

const Entry* pop_sorted(WriteCall& call) noexcept {
  KeyOrder& order = *call.key_order;
  const Entry* entry = order[order.size() - 1].entry;
  order.resize(order.size() - 1);
  return entry;
}

}  // namespace dynmsg::detail::encoder_calls
