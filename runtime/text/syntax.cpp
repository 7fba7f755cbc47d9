#include "runtime/text/syntax.hpp"

#include <string>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/text/field_names.hpp"
#include "runtime/text/read_values.hpp"

namespace dynmsg::detail {
namespace {

/// Recurses once for each level, which `from_text` has bounded.
class SyntaxReader {
 public:
  explicit SyntaxReader(std::string_view text) noexcept : scanner_(text) {}

  void read_fields(const MessageDef& type, char closer, TextValue& block) {
    while (!scanner_.close_block(closer, block.begin)) {
      TextField& field = block.fields.emplace_back();
      field.begin = scanner_.offset();
      read_field(type, field);
      field.end = scanner_.previous_end();
      scanner_.skip_separator();
      field.separator_end = scanner_.previous_end();
    }
  }

 private:
  static constexpr Depth any_depth{0, depth_ceiling};

  void read_field(const MessageDef& type, TextField& field) {
    if (is_digit(scanner_.peek())) return read_numbered(type, field);
    if (scanner_.peek() != '[') {
      field.field = find_text_field(type, scanner_.identifier({}), nullptr);
    } else if (const std::string name = scanner_.bracketed_name();
               name.find('/') == std::string::npos) {
      field.field = &find_extension(type, name, field.begin);
    } else {
      field.kind = TextField::Kind::payload;
      return read_values(&find_payload_type(type, name, field.begin), field);
    }
    if (field.field != nullptr) return read_values(field.field->message, field);
    field.kind = TextField::Kind::reserved;
    skip_field_value(scanner_, any_depth);
  }

  /// `type` is null for scalars.
  void read_values(const MessageDef* type, TextField& field) {
    scanner_.accept(':');
    field.is_bracketed_list = scanner_.peek() == '[';
    scanner_.each_value([&] {
      if (!field.values.empty()) field.values.back().separator_end = scanner_.previous_end();
      TextValue& value = field.values.emplace_back();
      value.begin = scanner_.offset();
      if (type != nullptr) {
        read_fields(*type, scanner_.open_block(), value);
      } else {
        scanner_.skip_scalar(buffer_);
      }
      value.end = value.separator_end = scanner_.previous_end();
    });
  }

  /// Only the wire parser knows whether the number gives a field's value or stays unknown.
  [[gnu::noinline]] void read_numbered(const MessageDef& type, TextField& field) {
    std::string bytes;
    read_numbered_field(scanner_, any_depth, bytes);
    const DynamicMessage part =
        Access::make<MessageType>(&type)
            .parse(bytes, {.allow_partial = true, .limits = {.max_depth = depth_ceiling}})
            .value();
    field.kind = TextField::Kind::unknown;
    for_each_set_field(Access::source(part), [&](const FieldDef& known) {
      field.kind = TextField::Kind::numbered;
      field.field = &known;
    });
  }

  TextScanner scanner_;
  std::string buffer_;
};

}  // namespace

TextValue read_text_syntax(const MessageDef& type, std::string_view text) {
  TextValue whole{{0, text.size(), text.size()}, {}};
  SyntaxReader(text).read_fields(type, '\0', whole);
  return whole;
}

}  // namespace dynmsg::detail
