#pragma once

#include <string>
#include <type_traits>

// Marks that let clang warn of dangling views. Other compilers see nothing.

#ifdef __clang__
/// The result points into this parameter, or into the object of this member function.
#define DYNMSG_LIFETIME_BOUND [[clang::lifetimebound]]
/// For a function that parses a temporary string.
#define DYNMSG_WARN_OF_BORROWING(options)                                                      \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"")        \
      __attribute__((diagnose_if((options).borrow, "a temporary is copied, not borrowed from", \
                                 "warning"))) _Pragma("clang diagnostic pop")
#else
#define DYNMSG_LIFETIME_BOUND
#define DYNMSG_WARN_OF_BORROWING(options)
#endif

namespace dynmsg::detail {

/// What `T&&` deduces for a temporary string.
template <class T>
concept TemporaryString = std::is_same_v<std::remove_const_t<T>, std::string>;

}  // namespace dynmsg::detail
