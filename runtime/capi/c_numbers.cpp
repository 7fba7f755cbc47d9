// The C interface to lists of numbers as arrays.

#include <span>
#include <string>

#include "runtime/capi/c_handles.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

namespace {

/// Calls `visit` with a zero of the C type.
template <class Visit>
void with_array_type(int array_type, Visit visit) {
  switch (array_type) {
    case DYNMSG_ARRAY_BOOL: return visit(bool{});
    case DYNMSG_ARRAY_INT32: return visit(int32_t{});
    case DYNMSG_ARRAY_INT64: return visit(int64_t{});
    case DYNMSG_ARRAY_UINT32: return visit(uint32_t{});
    case DYNMSG_ARRAY_UINT64: return visit(uint64_t{});
    case DYNMSG_ARRAY_FLOAT: return visit(float{});
    case DYNMSG_ARRAY_DOUBLE: return visit(double{});
    default:
      detail::raise(
          {ErrorCode::invalid_argument, std::to_string(array_type) + " is no dynmsg_array_type"});
  }
}

}  // namespace

dynmsg_error* dynmsg_list_numbers(dynmsg_view message, const dynmsg_field* list, int array_type,
                                  const void** numbers, size_t* count) {
  return guarded([&] {
    if (count != nullptr) *count = 0;
    auto& first = result_at(numbers);
    auto& size = result_at(count);
    with_array_type(array_type, [&]<class Number>(Number /*zero*/) {
      const auto all = borrow_from_c(message).list(field_of(list)).span<Number>();
      first = all.empty() ? nullptr : all.data();
      size = all.size();
    });
  });
}

dynmsg_error* dynmsg_list_add_numbers(dynmsg_ref message, const dynmsg_field* list, int array_type,
                                      const void* numbers, size_t count) {
  return guarded([&] {
    with_array_type(array_type, [&]<class Number>(Number /*zero*/) {
      const auto all = array_at(static_cast<const Number*>(numbers), count, "the array");
      borrow_from_c(message).mutable_list(field_of(list)).append(all);
    });
  });
}
