#include <dynmsg/schema.hpp>

#include <algorithm>
#include <deque>
#include <type_traits>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/diagnostics.hpp>

#include "descriptors/source/descriptor.hpp"
#include "descriptors/source/wire_fields.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg {
namespace {

using detail::Access;

template <class Def>
std::vector<const Def*> listed(const std::pmr::deque<Def>& defs) {
  std::vector<const Def*> sorted;
  for (const Def& def : defs) {
    if constexpr (std::is_same_v<Def, detail::MessageDef>) {
      if (def.map_entry) continue;
    }
    sorted.push_back(&def);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const Def* left, const Def* right) { return left->full_name < right->full_name; });
  return sorted;
}

template <class Handle, class Def>
std::vector<Handle> handles(const std::pmr::deque<Def>& defs) {
  std::vector<Handle> all;
  all.reserve(defs.size());
  for (const Def* def : listed(defs)) all.push_back(Access::make<Handle>(def));
  return all;
}

Error ambiguity(std::string_view noun, std::string_view name, std::vector<std::string_view> names) {
  constexpr std::size_t most_shown = 8;
  std::sort(names.begin(), names.end());
  std::string hint = "use one of ";
  for (std::size_t index = 0; index < std::min(names.size(), most_shown); ++index) {
    hint += fmt::format("{}{}", index == 0 ? "" : ", ", names[index]);
  }
  if (names.size() > most_shown) hint += fmt::format(" or {} more", names.size() - most_shown);
  return {ErrorCode::ambiguous,
          fmt::format("{} {}s are named {}", names.size(), noun, detail::quote_excerpt(name)),
          {},
          hint};
}

template <class Handle, class Def>
Result<Handle> find(const std::pmr::deque<Def>& defs, std::string_view name,
                    std::string_view noun) {
  std::vector<std::string_view> all;
  std::vector<SchemaFile> files;
  for (const Def& def : defs) {
    all.push_back(def.full_name);
    files.push_back(Access::make<SchemaFile>(def.file));
  }
  const std::vector<std::size_t> matches = find_by_suffix(name, all, files);
  if (matches.size() == 1) return Access::make<Handle>(&defs[matches.front()]);
  std::vector<std::string_view> names;
  names.reserve(matches.size());
  for (const std::size_t at : matches) names.push_back(all[at]);
  if (!names.empty()) return ambiguity(noun, name, std::move(names));
  for (const Def* def : listed(defs)) names.push_back(def->full_name);
  return Error(ErrorCode::not_found,
               fmt::format("no {} named {}", noun, detail::quote_excerpt(name)), {},
               detail::suggest(name.substr(name.starts_with('.') ? 1 : 0), names));
}

}  // namespace

Result<Schema> Schema::load(const std::filesystem::path& path) {
  return SchemaBuilder().add_path(path).build();
}
Result<Schema> Schema::bundled() { return SchemaBuilder().add_bundled().build(); }

Schema::Schema(const detail::SchemaData* data) noexcept : data_(data) { data_->retain(); }
Schema::Schema(const Schema& other) noexcept : Schema(other.data_) {}
Schema::~Schema() { data_->release(); }

Schema& Schema::operator=(const Schema& other) noexcept {
  Schema copy(other);
  std::swap(data_, copy.data_);
  return *this;
}

Result<MessageType> Schema::message(std::string_view name) const {
  const std::string_view bare = name.substr(name.starts_with('.') ? 1 : 0);
  if (const detail::MessageDef* type = data_->messages_by_name.find(bare)) {
    return Access::make<MessageType>(type);
  }
  return find<MessageType>(data_->messages, name, "type");
}
Result<EnumType> Schema::enum_type(std::string_view name) const {
  return find<EnumType>(data_->enums, name, "enum");
}
Result<Service> Schema::service(std::string_view name) const {
  return find<Service>(data_->services, name, "service");
}

std::vector<MessageType> Schema::messages() const { return handles<MessageType>(data_->messages); }
std::vector<EnumType> Schema::enums() const { return handles<EnumType>(data_->enums); }
std::vector<Service> Schema::services() const { return handles<Service>(data_->services); }

std::vector<SchemaFile> Schema::files() const {
  std::vector<SchemaFile> files;
  files.reserve(data_->files.size());
  for (const detail::FileDef& file : data_->files) files.push_back(Access::make<SchemaFile>(&file));
  return files;
}

std::string Schema::to_bytes() const { return to_bytes(SourceInfo::keep); }

std::string Schema::to_bytes(SourceInfo source_info) const {
  std::size_t size = data_->unknown_fields.size();
  for (const detail::FileDef& file : data_->files) size += file.descriptor.size() + 6;
  std::string set;
  set.reserve(size);
  detail::FieldWriter out(set);
  for (const detail::FileDef& file : data_->files) {
    if (source_info == SourceInfo::keep) {
      out.delimited(1, file.descriptor);
      continue;
    }
    out.nested(1, [&] {
      for (detail::FieldScanner field(file.descriptor); field.next();) {
        if (field.number() != detail::FileProto::source_info_field) out.raw(field.whole());
      }
    });
  }
  out.raw(data_->unknown_fields);
  return set;
}

}  // namespace dynmsg
