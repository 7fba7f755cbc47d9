#include "runtime/arrow/export.hpp"

#include <array>
#include <memory>
#include <utility>

namespace dynmsg::detail::arrow {
namespace {

/// The private data of an `ArrowSchema` or `ArrowArray`.
template <class Struct>
struct Parts {
  explicit Parts(std::size_t child_count) : children(child_count) {
    for (Struct& child : children) child_pointers.push_back(&child);
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    for (Struct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static void release(Struct* owner) noexcept {
    delete static_cast<Parts*>(owner->private_data);
    owner->release = nullptr;
  }

  std::vector<Struct> children;
  std::vector<Struct*> child_pointers;
  std::string name;
  std::array<Buffer::Memory, 3> memory;
  std::array<const void*, 3> buffers{};
};

/// The entries of a map, and their keys, may not be nullable: `required_levels` counts them down.
void describe(const Column& column, int required_levels, ArrowSchema& out) {
  auto parts = std::make_unique<Parts<ArrowSchema>>(column.children.size());
  parts->name = column.name;
  for (std::size_t i = 0; i < column.children.size(); ++i) {
    const int below = i == 0 ? required_levels - 1 : 0;
    describe(column.children[i], column.layout == Layout::map ? 2 : below, parts->children[i]);
  }
  out = {.format = column.format.data(),
         .name = parts->name.c_str(),
         .metadata = nullptr,
         .flags = required_levels > 0 ? 0 : ARROW_FLAG_NULLABLE,
         .n_children = std::ssize(parts->children),
         .children = parts->child_pointers.data(),
         .dictionary = nullptr,
         .release = Parts<ArrowSchema>::release,
         .private_data = parts.release()};
}

}  // namespace

void export_schema(const Column& root, ArrowSchema& out) { describe(root, 1, out); }

void export_array(Column& column, std::size_t rows, ArrowArray& out) {
  auto parts = std::make_unique<Parts<ArrowArray>>(column.children.size());
  const std::size_t bitmap_bytes = (rows + 7) / 8;
  std::size_t count = 1;
  const bool has_bitmap = std::exchange(column.has_set_nulls, false) || column.optional;
  if (has_bitmap) parts->memory[0] = column.validity.take(bitmap_bytes);
  if (column.has_offsets()) {
    column.skip_to(rows);
    parts->memory[count++] = column.values.take((rows + 1) * column.width);
    if (column.has_text()) parts->memory[count++] = column.text.take(column.end);
  } else if (column.layout != Layout::structure) {
    parts->memory[count++] =
        column.values.take(column.layout == Layout::boolean ? bitmap_bytes : rows * column.width);
  }
  for (std::size_t i = 0; i < count; ++i) parts->buffers[i] = parts->memory[i].get();
  for (std::size_t i = 0; i < column.children.size(); ++i) {
    export_array(column.children[i], column.has_offsets() ? column.end : rows, parts->children[i]);
  }
  out = {.length = static_cast<std::int64_t>(rows),
         .null_count = static_cast<std::int64_t>(has_bitmap ? rows - column.valid_rows : 0),
         .offset = 0,
         .n_buffers = static_cast<std::int64_t>(count),
         .n_children = std::ssize(parts->children),
         .buffers = parts->buffers.data(),
         .children = parts->child_pointers.data(),
         .dictionary = nullptr,
         .release = Parts<ArrowArray>::release,
         .private_data = parts.release()};
  column.valid_rows = column.closed_rows = column.end = 0;
}

}  // namespace dynmsg::detail::arrow
