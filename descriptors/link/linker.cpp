#include "descriptors/link/linker.hpp"

#include <algorithm>
#include <unordered_map>

#include "descriptors/input/import_order.hpp"
#include "descriptors/link/file_linker.hpp"

namespace dynmsg::detail {
namespace {

/// A number that two files claim could mean either's field, so it stays unknown.
void add_extensions(MessageDef& message, const Extendee& extendee) {
  message.fields.reserve(message.fields.size() + extendee.extensions.size());
  for (const auto& [number, claims] : extendee.extensions) {
    if (claims.size() == 1) message.fields.push_back(*claims[0]);
  }
}

void complete_fields(Linkage& linkage) {
  const auto by_number = [](const FieldDef& left, const FieldDef& right) {
    return left.number < right.number;
  };
  for (const auto& [message, extendee] : linkage.extendees) {
    MessageDef& own = *linkage.symbols.find(message->full_name)->message();
    add_extensions(own, extendee);
    std::sort(own.fields.begin(), own.fields.end(), by_number);
  }
}

}  // namespace

void link_files(std::vector<InputFile>& files, Linkage& linkage) {
  const std::vector<InputFile*> order = order_by_imports(files);
  // Null for a file with a fault. What imports that is skipped, since it would only echo the fault.
  std::unordered_map<const InputFile*, const FileDef*> defs;
  ErrorList errors;
  linkage.files.reserve(order.size());
  for (std::size_t index = 0; index < order.size(); ++index) {
    InputFile& input = *order[index];
    const auto is_sound = [&](const InputFile* imported) { return defs[imported] != nullptr; };
    if (!std::all_of(input.imports.begin(), input.imports.end(), is_sound)) continue;
    FileDef& def = linkage.schema.files.emplace_back();
    for (const InputFile* imported : std::span(input.imports).first(input.proto.imports.size())) {
      def.imports.push_back(defs[imported]);
    }
    LinkedFile& file = linkage.files.emplace_back(LinkedFile{&input, &def});
    if (errors.attempt(
            [&] { FileLinker(linkage, file, std::span(order).subspan(index + 1)).link(); })) {
      defs[&input] = &def;
    }
  }
  errors.throw_any();
  complete_fields(linkage);
}

}  // namespace dynmsg::detail
