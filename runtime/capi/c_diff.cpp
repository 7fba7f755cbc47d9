// The C interface to the differences between messages.

#include <memory>
#include <vector>

#include <dynmsg/diff.h>
#include <dynmsg/diff.hpp>

#include "runtime/capi/c_handles.hpp"
#include "runtime/capi/c_options.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

struct dynmsg_differences {
  std::vector<Difference> originals;
  std::vector<dynmsg_difference> items;  // They point into the originals.
};

namespace {

static_assert(DYNMSG_CHANGED == static_cast<int>(Change::changed) + 1);

DiffOptions diff_options_of(const dynmsg_diff_options& given, const MessageType& type) {
  const auto compile = [&](const char* text) {
    return Path::compile(type, not_null(text, "a path")).value();
  };
  DiffOptions options{.compare = compare_options_of(given.flags),
                      .tolerance = given.tolerance,
                      .relative_tolerance = given.relative_tolerance};
  for (const char* text : array_at(given.ignore, given.ignore_count, "the array to ignore")) {
    options.ignore.push_back(compile(text));
  }
  for (const char* text : array_at(given.sets, given.set_count, "the array of sets")) {
    options.sets.push_back(compile(text));
  }
  for (const auto& [list, key] : array_at(given.keys, given.key_count, "the array of keys")) {
    options.keys.push_back({compile(list), not_null(key, "a key")});
  }
  return options;
}

dynmsg_difference difference_for_c(const Difference& one) {
  return {.change = static_cast<int>(one.change) + 1,
          .unknown_number = one.unknown_number,
          .path = one.path.c_str(),
          .old_path = one.old_path.c_str(),
          .payload_path = one.payload_path ? one.payload_path->c_str() : nullptr,
          .before = one.before ? value_for_c(*one.before) : dynmsg_value{},
          .after = one.after ? value_for_c(*one.after) : dynmsg_value{}};
}

}  // namespace

dynmsg_error* dynmsg_diff(dynmsg_view before, dynmsg_view after, const dynmsg_diff_options* options,
                          dynmsg_differences** differences) {
  return produce(differences, [&] {
    const auto given = options_at(options);
    const DiffOptions chosen = diff_options_of(given, borrow_from_c(before).type());
    auto found = std::make_unique<dynmsg_differences>();
    const auto keep = [&](const Difference& one) {
      found->originals.push_back(one);
      return found->originals.size() != given.max_differences;
    };
    for_each_difference(borrow_from_c(before), borrow_from_c(after), keep, chosen).value();
    found->items.reserve(found->originals.size());
    for (const Difference& one : found->originals) found->items.push_back(difference_for_c(one));
    return found->items.empty() ? nullptr : found.release();
  });
}

size_t dynmsg_differences_size(const dynmsg_differences* differences) {
  return differences != nullptr ? differences->items.size() : 0;
}

dynmsg_error* dynmsg_differences_get(const dynmsg_differences* differences, size_t index,
                                     const dynmsg_difference** difference) {
  return produce(difference, [&] { return &item_at(differences, index); });
}

dynmsg_error* dynmsg_differences_text(const dynmsg_differences* differences, size_t index,
                                      dynmsg_buffer* text) {
  return produce(text, [&] {
    static_cast<void>(item_at(differences, index));
    return buffer_of(differences->originals[index].to_string());
  });
}

void dynmsg_differences_free(dynmsg_differences* differences) { delete differences; }
