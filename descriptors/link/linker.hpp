#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "descriptors/link/number_ranges.hpp"
#include "descriptors/link/symbols.hpp"
#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// An element's options as a descriptor set has them.
struct SerializedOptions {
  ElementKind kind;
  std::string_view bytes;
};

struct LinkedFile {
  InputFile* input;
  FileDef* def;
  std::vector<SerializedOptions> serialized_options{};
};

/// A message with extension ranges.
struct Extendee {
  NumberRanges ranges;
  std::size_t own_field_count = 0;
  /// Several files may claim one number.
  std::map<std::int32_t, std::vector<const FieldDef*>> extensions{};
};

/// A schema's definitions while they are linked, and what interpreting its options needs.
struct Linkage {
  explicit Linkage(SchemaData& target) : schema(target) {}

  SchemaData& schema;
  std::vector<LinkedFile> files;  ///< Each after its imports.
  Symbols symbols;
  std::deque<FieldDef> extensions;  ///< Their extendees get copies at the end.
  std::unordered_map<const MessageDef*, Extendee> extendees;
  // The work that counts against limits.
  std::atomic<std::size_t> public_steps = 0;
  std::size_t excess_of_names = 0;
};

/// Links and validates files of distinct names, in any order. It completes their descriptors, which
/// then point into the schema's memory. The definitions still lack their derived parts, and the
/// options that source spells out.
void link_files(std::vector<InputFile>& files, Linkage& linkage);

}  // namespace dynmsg::detail
