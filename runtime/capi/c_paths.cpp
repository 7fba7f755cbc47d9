// The C interface to paths.

#include <memory>
#include <utility>
#include <vector>

#include <dynmsg/path.h>
#include <dynmsg/path.hpp>

#include "runtime/capi/c_handles.hpp"
#include "runtime/capi/c_options.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

struct dynmsg_path {
  Path path;
};

struct dynmsg_matches {
  Selection selection;
  std::vector<dynmsg_match> items{};  // They point into the selection.
};

namespace {

const Path& path_behind(const dynmsg_path* path) { return not_null(path, "the path")->path; }

dynmsg_match match_for_c(const PathMatch& match) {
  const ValueKind kind = match.value.kind();
  if (kind != ValueKind::list && kind != ValueKind::map) {
    return {match.path.c_str(), value_for_c(match.value), nullptr};
  }
  const auto [field, data] = kind == ValueKind::list ? Access::parts(match.value.as<ListView>())
                                                     : Access::parts(match.value.as<MapView>());
  const dynmsg_view holder = lend_to_c(Access::make<MessageView>(Source{field->parent, data}));
  return {match.path.c_str(), {kind_for_c(kind), {.message = holder}}, handle_of(field)};
}

}  // namespace

dynmsg_error* dynmsg_path_compile(const dynmsg_type* type, const char* text,
                                  const dynmsg_path_options* options, dynmsg_path** path) {
  return produce(path, [&] {
    const auto given = options_at(options);
    const PathOptions chosen{
        .unpack_any = Flags(given.flags, DYNMSG_UNPACK_ANY).has(DYNMSG_UNPACK_ANY),
        .limits = limits_of(given.max_depth, given.max_size, given.max_memory)};
    return new dynmsg_path{
        Path::compile(borrow_from_c(type), not_null(text, "the text"), chosen).value()};
  });
}

void dynmsg_path_free(dynmsg_path* path) { delete path; }

dynmsg_error* dynmsg_path_select(const dynmsg_path* path, dynmsg_view message, uint32_t flags,
                                 dynmsg_matches** matches) {
  return produce(matches, [&]() -> dynmsg_matches* {
    const Flags given(flags, DYNMSG_SELECT_DEFAULTS | DYNMSG_WITH_PATHS);
    const SelectionOptions options{.defaults = given.has(DYNMSG_SELECT_DEFAULTS),
                                   .with_paths = given.has(DYNMSG_WITH_PATHS)};
    Selection selection = path_behind(path).try_select(borrow_from_c(message), options).value();
    if (selection.matches.empty()) return nullptr;
    auto found = std::make_unique<dynmsg_matches>();
    found->selection = std::move(selection);
    found->items.reserve(found->selection.matches.size());
    for (const PathMatch& match : found->selection.matches) {
      found->items.push_back(match_for_c(match));
    }
    return found.release();
  });
}

size_t dynmsg_matches_size(const dynmsg_matches* matches) {
  return matches != nullptr ? matches->items.size() : 0;
}

dynmsg_error* dynmsg_matches_get(const dynmsg_matches* matches, size_t index,
                                 const dynmsg_match** match) {
  return produce(match, [&] { return &item_at(matches, index); });
}

void dynmsg_matches_free(dynmsg_matches* matches) { delete matches; }

dynmsg_error* dynmsg_path_set(const dynmsg_path* path, dynmsg_ref message, dynmsg_value value,
                              size_t* count) {
  return produce(count, [&] {
    return path_behind(path).set(borrow_from_c(message), value_from_c(value)).value();
  });
}

dynmsg_error* dynmsg_path_set_text(const dynmsg_path* path, dynmsg_ref message, const char* text,
                                   size_t* count) {
  return produce(count, [&] {
    return path_behind(path).set_text(borrow_from_c(message), not_null(text, "the text")).value();
  });
}

dynmsg_error* dynmsg_path_clear(const dynmsg_path* path, dynmsg_ref message, size_t* count) {
  return produce(count,
                 [&] { return path_behind(path).try_clear(borrow_from_c(message)).value(); });
}
