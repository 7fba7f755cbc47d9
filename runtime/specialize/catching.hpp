#pragma once

#include <exception>

namespace dynmsg::detail {

/// No exception can pass through machine code, so it waits in `call`, and the result is null.
template <class Call, class Work>
[[gnu::always_inline]] inline auto catching(Call& call, Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    call.exception = std::current_exception();
    return nullptr;
  }
}

}  // namespace dynmsg::detail
