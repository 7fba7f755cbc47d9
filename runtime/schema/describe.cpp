#include <dynmsg/describe.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/schema/source_printer.hpp"

namespace dynmsg {
namespace {

using detail::Access;
using detail::ElementDef;
using detail::FileDef;
using detail::PrintedFile;
using detail::SourcePiece;
using Pieces = std::vector<const SourcePiece*>;

// The piece that defines `name`, and then in the file's order all that it needs or that extends it.
Pieces pieces_for(const PrintedFile& printed, std::string_view name) {
  std::unordered_map<std::string_view, Pieces> comes_with;
  for (const SourcePiece& piece : printed.pieces) {
    for (const std::string& defined : piece.defines) {
      comes_with[defined].insert(comes_with[defined].begin(), &piece);
    }
    for (const std::string& extended : piece.extends) comes_with[extended].push_back(&piece);
  }
  const SourcePiece* first = comes_with.at(name).front();
  std::set<const SourcePiece*> chosen{first};
  Pieces waiting{first, &printed.options};
  const auto choose = [&](std::string_view full_name) {
    for (const SourcePiece* piece : std::exchange(comes_with[full_name], {})) {
      if (chosen.insert(piece).second) waiting.push_back(piece);
    }
  };
  while (!waiting.empty()) {
    const SourcePiece* piece = waiting.back();
    waiting.pop_back();
    for (const ElementDef* needed : piece->needs) choose(needed->full_name);
    for (const std::string& defined : piece->defines) choose(defined);
  }
  chosen.erase(first);
  Pieces pieces{first};
  pieces.insert(pieces.end(), chosen.begin(), chosen.end());
  return pieces;
}

std::string needed_imports(const FileDef& file, const PrintedFile& printed, Pieces pieces) {
  pieces.push_back(&printed.options);
  std::set<std::string_view> names;
  for (const SourcePiece* piece : pieces) {
    for (const ElementDef* needed : piece->needs) {
      if (needed->file != &file) names.insert(needed->file->name);
    }
  }
  std::string text;
  for (const std::string_view name : names) text += "import " + detail::quote(name) + ";\n";
  return text;
}

std::string assemble(const PrintedFile& printed, const std::string& imports, const Pieces& pieces) {
  std::string text = printed.heading;
  const auto add = [&](const std::string& part) {
    if (!part.empty()) text += '\n' + part;
  };
  add(imports);
  add(printed.options.text);
  for (const SourcePiece* piece : pieces) add(piece->text);
  return text;
}

std::string source_of(const FileDef& file, std::string_view name, SourceExtent extent) {
  PrintedFile printed = detail::print_source(file, name);
  if (extent == SourceExtent::definition) return std::move(printed.wanted);
  const Pieces pieces = pieces_for(printed, name);
  return assemble(printed, needed_imports(file, printed, pieces), pieces);
}

template <class Handle>
void sort_by_name(std::vector<Handle>& items) {
  std::sort(items.begin(), items.end(), [](const Handle& left, const Handle& right) {
    return left.full_name() < right.full_name();
  });
}

TypeUses find_uses(const ElementDef& type) {
  TypeUses uses;
  const detail::SchemaData& schema = *type.file->schema;
  for (const detail::MessageDef& message : schema.messages) {
    if (message.map_entry) continue;
    for (const detail::FieldDef& field : message.fields) {
      const bool is_map = field.cardinality == detail::Cardinality::map;
      const detail::FieldDef& holder = is_map ? field.map_value() : field;
      if (holder.message == &type || holder.enumeration == &type) {
        uses.fields.push_back(Access::make<Field>(&field));
      }
    }
  }
  for (const detail::ServiceDef& service : schema.services) {
    for (const detail::MethodDef& method : service.methods) {
      if (method.input == &type || method.output == &type) {
        uses.methods.push_back(Access::make<Method>(&method));
      }
    }
  }
  sort_by_name(uses.fields);
  sort_by_name(uses.methods);
  return uses;
}

}  // namespace

std::string to_proto_source(const MessageType& type, SourceExtent extent) {
  std::string_view name = type.full_name();
  // Source has no form for a map's entry but the map field, in the enclosing message.
  if (type.is_map_entry()) name = name.substr(0, name.rfind('.'));
  return source_of(*Access::def(type).file, name, extent);
}

std::string to_proto_source(EnumType type, SourceExtent extent) {
  return source_of(*Access::def(type).file, type.full_name(), extent);
}

std::string to_proto_source(Service service, SourceExtent extent) {
  return source_of(*Access::def(service).file, service.full_name(), extent);
}

std::string to_proto_source(Method method) {
  return source_of(*Access::def(method).file, method.full_name(), SourceExtent::definition);
}

std::string to_proto_source(SchemaFile file) {
  const PrintedFile printed = detail::print_source(Access::def(file), {});
  Pieces pieces;
  pieces.reserve(printed.pieces.size());
  for (const SourcePiece& piece : printed.pieces) pieces.push_back(&piece);
  return assemble(printed, printed.imports, pieces);
}

TypeUses uses_of(const MessageType& type) { return find_uses(Access::def(type)); }
TypeUses uses_of(EnumType type) { return find_uses(Access::def(type)); }

}  // namespace dynmsg
