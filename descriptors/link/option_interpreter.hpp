#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "descriptors/link/linker.hpp"
#include "descriptors/link/option_value.hpp"
#include "descriptors/link/options.hpp"

namespace dynmsg::detail {

/// Serializes the options that one file spells out. One for each thread.
class OptionInterpreter {
 public:
  /// The arguments must outlive this.
  OptionInterpreter(Linkage& linkage, InputFile& file, const OptionTypes& types)
      : file_(file),
        types_(types),
        resolver_(linkage.symbols, file, Resolver::Wanted::options, linkage.public_steps),
        values_(resolver_, file.is_strict()) {}

  /// Replaces the element's written options with their bytes, and adds the faults to `errors`.
  /// Returns whether the bytes are sure to parse as the schema's options type.
  bool interpret(ElementExtras& extras, ElementKind kind, const Site& site, ErrorList& errors);

 private:
  /// Fills `path_` with the fields that the option's name goes through.
  void follow_name(const WrittenOption& option, ElementKind kind, const Site& site);
  const FieldDef* find_extension(const MessageDef& type, std::string_view name, const Site& site);
  /// Refuses to set an option twice, and gives its location its path.
  void count(const WrittenOption& option, bool is_alone);
  OptionValue read_value(std::string_view text);
  void add(const WrittenOption& option);

  InputFile& file_;
  const OptionTypes& types_;
  Resolver resolver_;
  OptionValueReader values_;
  std::string buffer_;
  std::vector<const FieldDef*> path_;
  std::vector<int> steps_;

  // Of the current element.
  std::string scope_;
  std::map<std::vector<int>, int> counts_;  ///< By path.
  std::vector<OptionValue> standard_;
  std::string custom_;
  bool used_builtin_type_ = false;
};

}  // namespace dynmsg::detail
