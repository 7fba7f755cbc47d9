#pragma once

#include <cstddef>
#include <exception>

#include "runtime/message/key_order.hpp"
#include "runtime/wire/output.hpp"

namespace dynmsg::detail {

/// One run of a type's `write_code`, and its way back to the `Encoder` that started it.
struct WriteCall {
  BackwardOutput* output;
  KeyOrder* key_order;  ///< Null unless the bytes are to be canonical.
  void* encoder;
  char* (*write_field)(void* encoder, char* at, const FieldTable&, const Cell&,
                       std::ptrdiff_t levels);
  char* (*write_message)(void* encoder, char* at, const MessageTable&, const Message*,
                         std::ptrdiff_t levels);
  std::exception_ptr exception{};
};

}  // namespace dynmsg::detail
