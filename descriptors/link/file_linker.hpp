#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "descriptors/link/features.hpp"
#include "descriptors/link/linker.hpp"
#include "descriptors/link/resolver.hpp"

namespace dynmsg::detail {

/// Links one file, after its imports, in two passes: first its names, then what refers to them.
/// It goes on after a fault, and throws all errors at the end. The readers of descriptors bound the
/// depth of its recursion.
class FileLinker {
 public:
  /// `later_files` are not linked yet. The arguments must outlive this.
  FileLinker(Linkage& linkage, LinkedFile& file, std::span<InputFile* const> later_files)
      : linkage_(linkage),
        schema_(linkage.schema),
        file_(file),
        input_(*file.input),
        later_files_(later_files),
        resolver_(linkage.symbols, input_, Resolver::Wanted::types, linkage.public_steps) {}

  void link();

 private:
  /// What encloses an element.
  struct Scope {
    std::string_view name;
    Features features;
    const Site& site;
    const MessageProto* message;  ///< Null at the top level.
  };
  /// What the second pass needs of a message.
  struct DeclaredMessage {
    MessageDef* def;
    Features features;
    StatedOptions stated;
  };

  // declare.cpp: the first pass.
  void annotate(ElementDef& def, ElementProto& proto, ElementKind kind);
  /// Gives the definition its names, file, comments and options.
  void describe(ElementDef& def, ElementProto& proto, ElementKind kind, std::string_view scope,
                const Site& site);
  void count_name(std::string_view full_name, const Site& site);
  void add_symbol(SymbolKind kind, ElementDef& def, const Site& site, bool is_local = false);
  template <class Proto>
  void declare_contents(Proto& proto, const Scope& scope, MessageDef* message);
  const MessageDef* declare_message(MessageProto& proto, const Scope& outer, const Site& site);
  const EnumDef* declare_enum(EnumProto& proto, const Scope& outer, const Site& site);
  void declare_file();

  // file_linker.cpp: the second pass.
  template <class Proto>
  void link_contents(Proto& proto, const Scope& scope);
  void link_message(MessageProto& proto, const Site& site);
  void link_members(MessageProto& proto, const DeclaredMessage& declared, const Site& site);
  void link_extension(FieldDef& field, FieldProto& proto, const Scope& scope, const Site& site);
  void complete_field(FieldDef& field, FieldProto& proto, std::string_view scope,
                      const Features& inherited, const Site& site);
  void link_service(ServiceProto& proto, const Scope& scope, const Site& site);
  /// These two make the name absolute.
  const Symbol& find_type(std::string_view& name, std::string_view scope, const Site& site);
  const MessageDef& find_message(std::string_view& name, std::string_view scope, const Site& site);

  Linkage& linkage_;
  SchemaData& schema_;
  LinkedFile& file_;
  InputFile& input_;
  std::span<InputFile* const> later_files_;
  Resolver resolver_;
  ErrorList errors_;
  // In the order in which both passes meet them.
  std::vector<DeclaredMessage> messages_;
  std::size_t next_message_ = 0;
  std::size_t next_extension_ = 0;  ///< Among the linkage's.
};

}  // namespace dynmsg::detail
