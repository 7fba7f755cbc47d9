#include "descriptors/input/descriptor_writer.hpp"

#include <optional>
#include <type_traits>

#include "descriptors/input/descriptor_fields.hpp"
#include "descriptors/source/constants.hpp"
#include "descriptors/source/wire_fields.hpp"

namespace dynmsg::detail {
namespace {

/// Where a buf image notes how it came by a file.
constexpr int buf_extension_number = 8042;

class DescriptorWriter {
 public:
  DescriptorWriter(std::string& bytes, bool only_essence,
                   const SourceLocations* locations = nullptr)
      : bytes_(bytes), out_(bytes), only_essence_(only_essence), locations_(locations) {}

  template <class Proto>
  void write(Proto& proto) {
    each_field(proto, [&](int number, auto&& member) {
      if (!only_essence_ || !put_essence(proto, number)) put(number, member);
      if (Proto::kind == ElementKind::file && number == FileProto::source_info_field &&
          locations_ != nullptr && !locations_->empty()) {
        out_.nested(number, [&] { locations_->serialize(bytes_); });
      }
      return false;
    });
    if (proto.extras == nullptr) return;
    for (FieldScanner field(proto.extras->unknown_fields); field.next();) {
      if (!only_essence_ || field.number() != buf_extension_number) out_.raw(field.whole());
    }
  }

 private:
  void put(int number, std::string_view text) {
    if (is_present(text)) out_.delimited(number, text);
  }
  void put(int number, std::int32_t value) { out_.varint(number, value); }
  template <class Number>
  void put(int number, const std::optional<Number>& value) {
    if (value) out_.varint(number, static_cast<std::int32_t>(*value));
  }
  template <class Enum>
  requires std::is_enum_v<Enum>
  void put(int number, Enum value) {
    if (value != Enum::unset) out_.varint(number, static_cast<int>(value));
  }
  template <class Item>
  void put(int number, std::vector<Item>& list) {
    for (Item& item : list) {
      if constexpr (std::is_base_of_v<ElementProto, Item>) {
        out_.nested(number, [&] { write(item); });
      } else {
        put(number, item);
      }
    }
  }
  void put(int number, OptionsOf options) {
    const std::string_view bytes = options.element.options();
    if (!only_essence_ || !bytes.empty()) put(number, bytes);
    if (!options.element.has_written_options()) return;
    for (const WrittenOption& option : options.element.extras->written_options) {
      put(uninterpreted_option_number, option.name);
      put(uninterpreted_option_number, option.value);
    }
  }

  // Each says whether it has dealt with the field.
  static bool put_essence(const ElementProto& /*proto*/, int /*number*/) { return false; }
  static bool put_essence(const FileProto& proto, int number) {
    return number == FileProto::source_info_field ||
           (number == FileProto::syntax_field && proto.syntax == "proto2") ||
           (number == FileProto::package_field && proto.package.empty());
  }
  static bool put_essence(const MethodProto& proto, int number) {
    return (number == MethodProto::client_streams_field && proto.client_streams == false) ||
           (number == MethodProto::server_streams_field && proto.server_streams == false);
  }
  bool put_essence(const FieldProto& proto, int number) {
    if (number == FieldProto::label_field) return proto.label == FieldLabel::optional;
    if (number == FieldProto::json_name_field) {
      return proto.json_name == default_json_name(proto.name);
    }
    if (number != FieldProto::default_field || proto.type == FieldType::unset) return false;
    const FieldKind kind = kind_of(proto.type);
    const std::optional<double> value = parse_real(proto.default_value);
    const bool is_real = kind == FieldKind::float32 || kind == FieldKind::float64;
    if (!value || !info(kind).is_number() || (!is_real && *value != 0)) return false;
    put(number, is_real ? spell_real(*value, kind == FieldKind::float32) : "0");
    return true;
  }

  std::string& bytes_;
  FieldWriter out_;
  bool only_essence_;
  const SourceLocations* locations_;
};

}  // namespace

std::string write_descriptor(InputFile& file) {
  std::string bytes;
  bytes.reserve(file.bytes.size() + 2 * file.source.size());
  DescriptorWriter(bytes, false, &file.locations).write(file.body());
  return bytes;
}

template <class Proto>
std::string essential_bytes(Proto& proto) {
  std::string bytes;
  DescriptorWriter(bytes, true).write(proto);
  return bytes;
}

template std::string essential_bytes(FileProto&);
template std::string essential_bytes(MessageProto&);
template std::string essential_bytes(FieldProto&);
template std::string essential_bytes(RangeProto&);
template std::string essential_bytes(OneofProto&);
template std::string essential_bytes(EnumProto&);
template std::string essential_bytes(EnumValueProto&);
template std::string essential_bytes(ServiceProto&);
template std::string essential_bytes(MethodProto&);

}  // namespace dynmsg::detail
