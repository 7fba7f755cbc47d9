#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <dynmsg/message.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// The options of one element.
struct SpelledOptions {
  std::vector<std::string> assignments;  ///< Each as `name = value`.
  std::vector<std::int32_t> unknown;     ///< The numbers of those that the schema does not define.
};

/// Spells references and options as `.proto` source needs them, and notes what they refer to.
class SourceSpelling {
 public:
  explicit SourceSpelling(const SchemaData& schema);

  /// The shortest name that finds the type from inside `scope`. `target` has a leading dot.
  [[nodiscard]] std::string type_name(std::string_view target, std::string_view scope);
  /// `element` is a descriptor message, such as a `FieldDescriptorProto`.
  [[nodiscard]] SpelledOptions options(MessageView element, std::string_view scope);
  /// The types and option extensions that were spelled since the last call.
  [[nodiscard]] std::vector<const ElementDef*> take_references();

 private:
  [[nodiscard]] std::string shortest_name(std::string_view full_name, std::string_view scope,
                                          bool may_shorten) const;
  void assign(SpelledOptions& out, const std::string& prefix, Field field, Value value,
              std::string_view scope);
  void assign(SpelledOptions& out, const std::string& prefix, MessageView options,
              std::string_view scope);

  const SchemaData& schema_;
  NameIndex<ElementDef> types_;
  std::unordered_set<std::string_view> names_;  // All that could hide another name.
  std::vector<const ElementDef*> references_;
};

}  // namespace dynmsg::detail
