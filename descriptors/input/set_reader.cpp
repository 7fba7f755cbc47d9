#include "descriptors/input/set_reader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "descriptors/input/descriptor_fields.hpp"
#include "descriptors/input/walk.hpp"
#include "descriptors/source/constants.hpp"
#include "descriptors/source/wire_fields.hpp"
#include "runtime/base/limits.hpp"

namespace dynmsg::detail {
namespace {

constexpr int max_set_nesting = 100;
constexpr std::string_view too_deep_for_a_set = "descriptors nest more than 100 deep";
constexpr int file_field = 1;

[[noreturn]] void fail_as_damaged(const DamagedBytes& damage, std::string_view bytes,
                                  std::size_t offset, const std::string& origin, std::string hint) {
  const bool is_limit = damage.cause == too_deep_for_a_set;
  fail_load(
      {is_limit ? ErrorCode::limit_exceeded : ErrorCode::invalid_schema,
       is_limit ? std::string(damage.cause)
                : fmt::format("this is not a descriptor set, or it is damaged: {}", damage.cause),
       {.file = origin, .offset = offset + static_cast<std::size_t>(damage.at - bytes.data())},
       std::move(hint)});
}

/// An `UninterpretedOption`, as source would spell it.
WrittenOption spell_option(std::string_view bytes, SchemaMemory& memory) {
  std::string name;
  std::string value;
  for (FieldScanner field(bytes); field.next();) {
    if (field.is_varint()) {
      if (field.number() == 4) value = std::to_string(field.varint());
      if (field.number() == 5) value = std::to_string(static_cast<std::int64_t>(field.varint()));
    } else if (field.number() == 6 && field.wire_type() == WireType::fixed64) {
      double real = 0;
      std::memcpy(&real, field.whole().data() + field.whole().size() - sizeof real, sizeof real);
      value = fmt::format("{:.17e}", real);
    } else if (field.is_delimited() && field.number() == 2) {
      std::string_view part;
      bool is_extension = false;
      for (FieldScanner inner(field.bytes()); inner.next();) {
        if (inner.number() == 1 && inner.is_delimited()) part = inner.bytes();
        if (inner.number() == 2 && inner.is_varint()) is_extension = inner.varint() != 0;
      }
      if (!name.empty()) name += '.';
      name += is_extension ? fmt::format("({})", part) : std::string(part);
    } else if (field.is_delimited()) {
      if (field.number() == 3) value = field.bytes();
      if (field.number() == 7) value = fmt::format("\"{}\"", spell_bytes(field.bytes()));
      if (field.number() == 8) value = fmt::format("{{ {} }}", field.bytes());
    }
  }
  return {memory.keep(name), memory.keep(value)};
}

/// Each `take` says whether the field has the member's form. If not, it is an unknown field.
class DescriptorReader {
 public:
  explicit DescriptorReader(InputFile& file) : file_(file) {}

  template <class Proto>
  void read_field(Proto& proto, const FieldScanner& field) {
    const bool known = each_field(proto, [&](int number, auto&& member) {
      return number == field.number() && take(member, field);
    });
    if (!known) proto.mutable_extras().unknown_fields += field.whole();
  }

  /// Two occurrences of a message mean the same as their bytes joined.
  std::string_view joined(std::string_view earlier, std::string_view later) {
    if (earlier.empty()) return later;
    // The budget keeps many occurrences from costing the square of their size.
    joined_bytes_ += earlier.size();
    if (joined_bytes_ > 16 * file_.bytes.size()) {
      throw DamagedBytes{later.data(), "a message comes in too many pieces"};
    }
    return file_.memory->keep(std::string(earlier).append(later));
  }

 private:
  static bool take(std::string_view& text, const FieldScanner& field) {
    if (field.is_delimited()) text = field.bytes();
    return field.is_delimited();
  }
  static bool take(std::vector<std::string_view>& list, const FieldScanner& field) {
    if (field.is_delimited()) list.push_back(field.bytes());
    return field.is_delimited();
  }
  static bool take(std::vector<std::int32_t>& list, const FieldScanner& field) {
    field.each_int32([&](std::int32_t value) { list.push_back(value); });
    return field.is_varint() || field.is_delimited();
  }
  template <class Number>
  static bool take(std::optional<Number>& number, const FieldScanner& field) {
    if (!field.is_varint() || (std::is_enum_v<Number> && field.varint() > 2)) return false;
    number = static_cast<Number>(field.varint());
    return true;
  }
  template <class Enum>
  requires std::is_enum_v<Enum>
  static bool take(Enum& value, const FieldScanner& field) {
    const auto last = std::is_same_v<Enum, FieldType> ? static_cast<unsigned>(FieldType::last)
                                                      : static_cast<unsigned>(FieldLabel::repeated);
    if (!field.is_varint() || field.varint() == 0 || field.varint() > last) return false;
    value = static_cast<Enum>(field.varint());
    return true;
  }

  bool take(OptionsOf options, const FieldScanner& field) {
    if (!field.is_delimited()) return false;
    ElementExtras& extras = options.element.mutable_extras();
    const auto is_written = [](const FieldScanner& option) {
      return option.number() == uninterpreted_option_number && option.is_delimited();
    };
    std::string_view bytes = field.bytes();
    const std::size_t earlier = extras.written_options.size();
    for (FieldScanner option(bytes); option.next();) {
      if (is_written(option)) {
        extras.written_options.push_back(spell_option(option.bytes(), *file_.memory));
      }
    }
    extras.annotations.options = joined(extras.annotations.options, bytes);
    if (extras.written_options.size() == earlier) return true;
    std::string others;
    for (FieldScanner option(extras.annotations.options); option.next();) {
      if (!is_written(option)) others += option.whole();
    }
    extras.annotations.options = file_.memory->keep(others);
    file_.is_changed = true;
    return true;
  }

  template <class Proto>
  bool take(std::vector<Proto>& list, const FieldScanner& field) {
    if (!field.is_delimited()) return false;
    if (++depth_ > max_set_nesting - 1)
      throw DamagedBytes{field.whole().data(), too_deep_for_a_set};
    Proto& proto = list.emplace_back();
    if constexpr (std::is_same_v<Proto, MessageProto>) {
      std::size_t count = 0;
      for (FieldScanner part(field.bytes()); part.next();) {
        if (part.number() == Proto::fields_field) ++count;
      }
      proto.fields.reserve(std::min(count, max_fields_per_type));
    }
    for (FieldScanner part(field.bytes()); part.next();) read_field(proto, part);
    --depth_;
    return true;
  }

  InputFile& file_;
  int depth_ = 0;
  std::size_t joined_bytes_ = 0;
};

bool is_in_body(const FieldScanner& field) {
  const int number = field.number();
  return field.is_delimited() &&
         (number == FileProto::source_info_field ||
          (number >= FileProto::messages_field && number <= FileProto::extensions_field));
}

/// Null unless the path leads to an element.
template <class Proto>
ElementProto* element_at(Proto& proto, std::span<const int> path) {
  if (path.empty()) return &proto;
  ElementProto* found = nullptr;
  each_list(proto, [&](auto& list, int number) {
    if (path.size() < 2 || path[0] != number) return;
    const auto index = static_cast<std::size_t>(path[1]);
    if (index < list.size()) found = element_at(list[index], path.subspan(2));
  });
  return found;
}

void attach_comments(FileProto& proto, std::string_view source_info) {
  SourceLocation location;
  for (FieldScanner field(source_info); field.next();) {
    if (field.number() != 1 || !field.is_delimited()) continue;
    location.read(field.bytes());
    const Annotations& comments = location.comments;
    if (!is_present(comments.leading_comments) && !is_present(comments.trailing_comments)) continue;
    // A file's comments are those of its syntax, or else of its package.
    const int statement = location.path.size() == 1 ? location.path[0] : 0;
    const bool is_syntax =
        statement == FileProto::syntax_field || statement == FileProto::edition_field;
    ElementProto* element = is_syntax || statement == FileProto::package_field
                                ? &proto
                                : element_at(proto, location.path);
    if (element == nullptr) continue;
    Annotations& own = element->mutable_extras().annotations;
    if (is_syntax || (own.leading_comments.empty() && own.trailing_comments.empty())) {
      own = {comments.leading_comments, comments.trailing_comments, own.options};
    }
  }
}

/// A set starts with a message, and a file with its name.
bool is_bare_file(std::string_view bytes) {
  FieldScanner field(bytes);
  if (!field.next() || field.number() != name_field || !field.is_delimited()) return false;
  const std::string_view name = field.bytes();
  return !name.empty() && name.find('\n') == std::string_view::npos && looks_like_text(name);
}

std::string advice_on(std::string_view bytes, bool seems_cut) {
  if (!bytes.empty() && looks_like_text(bytes, 64)) {
    return "it looks like text; name source .proto, and a set in JSON or text .json or .txtpb";
  }
  return seems_cut ? "the file may be cut short"
                   : "make a descriptor set with: dynmsg compile -s FILE.proto -o schema.binpb";
}

}  // namespace

InputFile read_head(std::string_view bytes, const std::string& origin, std::size_t offset) {
  InputFile file;
  file.origin = origin;
  file.bytes = file.memory->keep(bytes);
  file.offset = offset;
  file.has_body = false;
  try {
    DescriptorReader reader(file);
    for (FieldScanner field(file.bytes); field.next();) {
      if (!is_in_body(field)) reader.read_field(file.proto, field);
    }
  } catch (const DamagedBytes& damage) {
    fail_as_damaged(damage, file.bytes, offset, origin, advice_on(bytes, false));
  }
  if (file.proto.name.empty()) {
    fail_load({ErrorCode::invalid_schema,
               "this is not a descriptor set: a file in it has no name",
               {.file = origin, .offset = offset},
               advice_on(bytes, false)});
  }
  return file;
}

void read_body(InputFile& file) {
  FileProto& proto = file.proto;
  try {
    DescriptorReader reader(file);
    std::vector<std::string_view> source_info;
    for (FieldScanner field(file.bytes); field.next();) {
      if (!is_in_body(field)) continue;
      if (field.number() == FileProto::source_info_field) {
        source_info.push_back(field.bytes());
      } else {
        reader.read_field(proto, field);
      }
    }
    for (const std::string_view piece : source_info) {
      attach_comments(proto, piece);
      proto.source_info = reader.joined(proto.source_info, piece);
    }
  } catch (const DamagedBytes& damage) {
    fail_as_damaged(damage, file.bytes, file.offset, file.label(), {});
  }
}

void read_set(std::string_view bytes, const std::string& origin, std::vector<InputFile>& files,
              std::string& unknown_fields) {
  if (bytes.size() > size_ceiling) fail_load(too_large(size_ceiling).with_file(origin));
  const std::size_t earlier = files.size();
  try {
    if (is_bare_file(bytes)) return files.push_back(read_head(bytes, origin));
    for (FieldScanner field(bytes); field.next();) {
      if (field.number() == file_field && field.is_delimited()) {
        const auto offset = static_cast<std::size_t>(field.bytes().data() - bytes.data());
        files.push_back(read_head(field.bytes(), origin, offset));
      } else {
        unknown_fields += field.whole();
      }
    }
  } catch (const DamagedBytes& damage) {
    const bool seems_cut = damage.is_truncation && *damage.at == '\n';
    fail_as_damaged(damage, bytes, 0, origin, advice_on(bytes, seems_cut));
  }
  if (files.size() > earlier) return;
  fail_load({ErrorCode::invalid_schema,
             bytes.empty() ? "the descriptor set is empty" : "this is not a descriptor set",
             {.file = origin, .offset = 0},
             advice_on(bytes, false)});
}

}  // namespace dynmsg::detail
