#include "descriptors/link/options.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/descriptor_writer.hpp"
#include "descriptors/input/parallel.hpp"
#include "descriptors/input/walk.hpp"
#include "descriptors/link/linker.hpp"
#include "descriptors/link/option_interpreter.hpp"
#include "descriptors/link/option_rules.hpp"

namespace dynmsg::detail {
namespace {

std::string parse_or_fail(const ElementProto& proto, ElementKind kind, const Site& site,
                          const OptionTypes& types, bool wants_bytes) {
  Result<std::string> bytes = types.reader().parse(types.of(kind), proto.options(), wants_bytes);
  if (bytes) return std::move(*bytes);
  site.part(info(kind).options_number)
      .fail(fmt::format("the option {} is damaged: {}", bytes.error().place().path,
                        bytes.error().message()));
}

/// Options must parse as the types that they will be read with later.
bool are_sound(const LinkedFile& file, const OptionTypes& types) {
  return std::all_of(file.serialized_options.begin(), file.serialized_options.end(),
                     [&](const SerializedOptions& options) {
                       const MessageDef& type = types.of(options.kind);
                       return static_cast<bool>(types.reader().parse(type, options.bytes, false));
                     });
}

void interpret_options(Linkage& linkage, InputFile& file, const OptionTypes& types) {
  OptionInterpreter interpreter(linkage, file, types);
  ErrorList errors;
  walk(file, [&](auto& proto, const Site& site) {
    if (proto.has_written_options() &&
        interpreter.interpret(*proto.extras, proto.kind, site, errors)) {
      return;
    }
    if (proto.options().empty()) return;
    errors.attempt([&] { parse_or_fail(proto, proto.kind, site, types, false); });
  });
  errors.throw_any();
}

}  // namespace

OptionTypes::OptionTypes(const Linkage& linkage, const OptionReader& reader) : reader_(reader) {
  for (std::size_t index = 0; index < own_.size(); ++index) {
    const Symbol* type =
        linkage.symbols.find(info(static_cast<ElementKind>(index + 1)).options_type);
    if (type == nullptr) continue;
    own_[index] = type->message();
    is_builtin_ = type->file->is_builtin;
  }
}

void complete_files(Linkage& linkage, const OptionTypes& types, bool keeps_inputs) {
  for_each_file(linkage.files.size(), [&](std::size_t index) {
    const LinkedFile& file = linkage.files[index];
    InputFile& input = *file.input;
    const bool is_rewritten = input.is_source() || input.is_changed;
    if (is_rewritten || !are_sound(file, types)) interpret_options(linkage, input, types);
    file.def->descriptor = is_rewritten ? input.memory->keep(write_descriptor(input)) : input.bytes;
    if (input.proto.edition) {
      add_enum_json_names(input, linkage.symbols);
    } else if (!keeps_inputs) {
      input.drop_body();
    }
  });
  // These read the options of other files.
  for_each_file(linkage.files.size(), [&](std::size_t index) {
    InputFile& input = *linkage.files[index].input;
    if (input.is_strict() && !input.is_builtin) check_option_uses(input, types);
  });
}

void canonicalize_options(InputFile& file, const OptionTypes& types) {
  walk(file, [&](auto& proto, const Site& site) {
    if (proto.options().empty()) return;
    proto.extras->annotations.options =
        file.memory->keep(parse_or_fail(proto, proto.kind, site, types, true));
  });
}

}  // namespace dynmsg::detail
