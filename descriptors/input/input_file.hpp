#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <google/protobuf/arena.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/stubs/common.h>

#include <dynmsg/error.hpp>

// A file on its way into a schema. Inside descriptors/, a fault is thrown as an `Exception`, which
// `compile_schema` turns into its result.

#define DYNMSG_PROTOBUF_HAS_EDITIONS (GOOGLE_PROTOBUF_VERSION >= 5027000)

namespace dynmsg::detail {

namespace pb = google::protobuf;

/// A descriptor that is a value, but lives in an arena: a large one has many small parts.
class ArenaDescriptor {
 public:
  ArenaDescriptor();
  /// One that is in the arena already.
  ArenaDescriptor(std::shared_ptr<pb::Arena> arena, pb::FileDescriptorProto& proto) noexcept
      : arena_(std::move(arena)), proto_(&proto) {}
  ArenaDescriptor(const ArenaDescriptor& other) : ArenaDescriptor() { *proto_ = *other.proto_; }
  ArenaDescriptor(ArenaDescriptor&& other) noexcept = default;
  ArenaDescriptor& operator=(const ArenaDescriptor& other) = delete;
  ArenaDescriptor& operator=(ArenaDescriptor&& other) noexcept = default;

  [[nodiscard]] pb::FileDescriptorProto& get() const noexcept { return *proto_; }

 private:
  std::shared_ptr<pb::Arena> arena_;
  pb::FileDescriptorProto* proto_;
};

/// An empty message of descriptor.proto that the arena owns, with all its parts.
template <class Proto>
[[nodiscard]] Proto& new_proto(pb::Arena& arena) {
  return *Proto::default_instance().New(&arena);
}

struct InputFile {
  ArenaDescriptor descriptor;
  std::string origin;  ///< The path of the source file or set; empty if it came from memory.
  std::string source;  ///< Empty unless it was parsed from source.

  [[nodiscard]] pb::FileDescriptorProto& proto() noexcept { return descriptor.get(); }
  [[nodiscard]] const pb::FileDescriptorProto& proto() const noexcept { return descriptor.get(); }
  /// What an error calls the file.
  [[nodiscard]] std::string label() const;
};

/// An element of a file.
struct Site {
  const InputFile* file;
  std::vector<int> path;  ///< As in `SourceCodeInfo`.
  std::string name;       ///< In full; empty for the file itself.

  /// The element at `index` of the descriptor's list with this field number.
  /// Fails if its full name is too long.
  [[nodiscard]] Site child(int list_number, int index, std::string_view child_name) const;
  /// Becomes that child of `scope`, in the memory that this site already has.
  void move_to(const Site& scope, int list_number, int index, std::string_view child_name);
  /// The same element, placed at one of its descriptor's fields.
  [[nodiscard]] Site part(int number) const;
  [[nodiscard]] Site part(int list_number, int index) const;
  /// The full name of what encloses the element.
  [[nodiscard]] std::string_view scope() const;

  [[noreturn]] void fail(std::string message, std::string hint = {},
                         ErrorCode code = ErrorCode::invalid_schema) const;
};

/// The site whose children are the file's top-level elements. Fails if the package's name is too
/// long.
[[nodiscard]] Site package_site(const InputFile& file);

[[nodiscard]] std::string join_names(std::string_view scope, std::string_view name);
[[nodiscard]] std::string_view enclosing_scope(std::string_view name);
[[nodiscard]] std::string default_json_name(std::string_view field_name);

/// The place of a line and column as protobuf's tokenizer counts them.
[[nodiscard]] Place place_in_source(const InputFile& file, int line, int column);

/// The file's imports as listed, then those of `import option`, which a set need not hold.
[[nodiscard]] std::vector<std::string> all_imports(const pb::FileDescriptorProto& file);

/// The full names of what the file declares directly in its package.
[[nodiscard]] std::vector<std::string> top_level_names(const pb::FileDescriptorProto& file);

}  // namespace dynmsg::detail
