#include "descriptors/link/option_rules.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include <fmt/format.h>

#include "descriptors/input/walk.hpp"
#include "descriptors/link/features.hpp"
#include "descriptors/source/constants.hpp"
#include "descriptors/source/wire_fields.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

// The numbers of fields in descriptor.proto, and of `pb.enumvalue.json`.
constexpr int ctype_option = 1;
constexpr int java_utf8_option = 27;
constexpr int targets_option = 19;
constexpr int field_support_option = 22;
constexpr int value_support_option = 4;
constexpr int introduced_field = 1;
constexpr int removed_field = 4;
constexpr int removal_error_field = 5;
constexpr int value_json_option = 998;
constexpr int json_string_field = 1;

/// Calls `visit` with each field of each message that the options have under that number.
template <class Visit>
void each_part(std::string_view options, int number, const Visit& visit) {
  for (FieldScanner option(options); option.next();) {
    if (option.number() != number || !option.is_delimited()) continue;
    for (FieldScanner part(option.bytes()); part.next();) visit(part);
  }
}

struct OptionUse {
  ElementKind kind;
  Edition edition;
  const Site& site;
};

void check_lifetime(const ElementDef& def, int support_option, const OptionUse& use) {
  const auto edition = static_cast<std::uint64_t>(use.edition);
  bool is_supported = true;
  std::string advice;
  each_part(def.annotations->options, support_option, [&](const FieldScanner& part) {
    if (part.number() == removal_error_field && part.is_delimited()) advice = part.bytes();
    if (!part.is_varint()) return;
    if (part.number() == introduced_field && edition < part.varint()) is_supported = false;
    if (part.number() == removed_field && edition >= part.varint()) is_supported = false;
  });
  if (is_supported) return;
  use.site.fail(fmt::format("{} cannot be used in edition {}", def.full_name, name_of(use.edition)),
                advice);
}

void check_target(const FieldDef& field, const OptionUse& use) {
  bool has_targets = false;
  bool is_target = false;
  for (FieldScanner option(field.annotations->options); option.next();) {
    if (option.number() != targets_option) continue;
    option.each_int32([&](std::int32_t target) {
      has_targets = true;
      if (target == static_cast<std::int32_t>(use.kind)) is_target = true;
    });
  }
  if (is_target || !has_targets) return;
  use.site.fail(
      fmt::format("the option {} is not meant for any {}", field.full_name, info(use.kind).noun));
}

void check_uses(const MessageDef& type, std::string_view bytes, const OptionUse& use) {
  for (FieldScanner option(bytes); option.next();) {
    const FieldDef* field = type.find(option.number());
    if (field == nullptr) continue;
    check_target(*field, use);
    if (use.edition >= Edition::of_2023) check_lifetime(*field, field_support_option, use);
    if (field->message != nullptr) check_uses(*field->message, option.bytes(), use);
    if (field->enumeration == nullptr || !option.is_varint() || use.edition < Edition::of_2023) {
      continue;
    }
    if (const auto* value = field->enumeration->find(static_cast<std::int32_t>(option.varint()))) {
      check_lifetime(*value, value_support_option, use);
    }
  }
}

/// Features took the place of these.
void check_retired(std::string_view bytes, const OptionUse& use) {
  for (FieldScanner option(bytes); option.next();) {
    if (use.kind == ElementKind::file && option.number() == java_utf8_option &&
        use.edition >= Edition::of_2023) {
      use.site.fail("editions have no option java_string_check_utf8",
                    "set features.(pb.java).utf8_validation");
    }
    if (use.kind == ElementKind::field && option.number() == ctype_option &&
        use.edition >= Edition::of_2024) {
      use.site.fail("the option ctype ended with edition 2023",
                    "set features.(pb.cpp).string_type");
    }
  }
}

void add_json_names(EnumDef& type, const EnumProto& proto, const Site& site) {
  const auto site_of = [&](const EnumValueDef& value) {
    const auto index = static_cast<std::size_t>(&value - type.values.data());
    return site.child(EnumProto::values_field, index, proto.values[index]);
  };
  std::unordered_map<std::int32_t, std::string_view> by_number;
  for (EnumValueDef& value : type.values) {
    each_part(value.annotations->options, value_json_option, [&](const FieldScanner& part) {
      if (part.number() == json_string_field && part.is_delimited()) value.json_name = part.bytes();
    });
    const std::string_view name = value.json_name;
    if (!is_present(name)) continue;
    const auto fail = [&](std::string_view fault) {
      site_of(value).fail(fmt::format("the JSON name {} {}", quote_excerpt(name), fault));
    };
    if (!is_utf8(name) || name.find('\0') != std::string_view::npos) {
      fail("is not valid UTF-8, or has a zero byte");
    }
    if (by_number.emplace(value.number, name).first->second != name) {
      fail("differs from that of the value's alias");
    }
    type.by_json_name.add(name, &value);
    for (const EnumValueDef* other : {type.by_json_name.find(name), type.by_name.find(name)}) {
      if (other == nullptr || other->number == value.number) continue;
      fail(fmt::format("is already used by {}", other->name));
    }
    const std::optional<double> number = parse_real(name);
    if (number && name.find_first_not_of("+-0123456789") == std::string_view::npos &&
        *number != value.number) {
      fail("would be read as another value's number");
    }
  }
}

}  // namespace

void check_option_uses(InputFile& file, const OptionTypes& types) {
  const Edition edition = edition_of(file);
  ErrorList errors;
  walk(file, [&](const auto& proto, const Site& site) {
    if (proto.options().empty()) return;
    const Site options = site.part(info(proto.kind).options_number);
    const OptionUse use{proto.kind, edition, options};
    errors.attempt([&] {
      check_retired(proto.options(), use);
      try {
        check_uses(types.of(proto.kind), proto.options(), use);
      } catch (const DamagedBytes&) {
        options.fail("the options of an option's definition are damaged");
      }
    });
  });
  errors.throw_any();
}

void add_enum_json_names(InputFile& file, const Symbols& symbols) {
  walk(file, [&]<class Proto>(const Proto& proto, const Site& site) {
    if constexpr (std::is_same_v<Proto, EnumProto>) {
      try {
        add_json_names(*symbols.find(site.full_name())->enumeration(), proto, site);
      } catch (const DamagedBytes&) {
        site.fail("the JSON options of a value are damaged");
      }
    }
  });
}

}  // namespace dynmsg::detail
