#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include <dynmsg/layout.hpp>

#include "runtime/query/value/value.hpp"

namespace dynmsg::detail::cel {

/// Reads a field that is no message, list or map straight from a message's memory. It cannot fail.
class ScalarReader {
 public:
  /// Nothing for any other field.
  [[nodiscard]] static std::optional<ScalarReader> of(Field field, bool null_if_unset) {
    if (field.is_list() || field.is_map() || field.kind() == FieldKind::message) return {};
    return ScalarReader(field, null_if_unset);
  }

  /// The message must be of the field's type, or of an equal one.
  [[nodiscard, gnu::always_inline]] QueryValue read(MessageView message) const {
    const Message* const data = std::bit_cast<Source>(message).data;
    if (null_if_unset_ && !layout_->is_set_in(data)) return {};
    const Cell& cell = layout_->cell_in(data);
    std::uint64_t bits = cell.bits;
    if (form_ == Form::float32) {
      bits = std::bit_cast<std::uint64_t>(
          double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    }
    const bool is_text = kind_ == QueryKind::string || kind_ == QueryKind::bytes;
    return Values::make(kind_, {bits, is_text ? cell.size : enum_type_}, form_);
  }

  /// As `read`, if that gives a `float`, which it would first widen.
  [[nodiscard, gnu::always_inline]] std::optional<float> read_float(MessageView message) const {
    const Message* const data = std::bit_cast<Source>(message).data;
    if (form_ != Form::float32 || (null_if_unset_ && !layout_->is_set_in(data))) return {};
    return std::bit_cast<float>(static_cast<std::uint32_t>(layout_->cell_in(data).bits));
  }

 private:
  ScalarReader(Field field, bool null_if_unset)
      : layout_(&layout_of(std::bit_cast<const FieldDef*>(field))),
        null_if_unset_(null_if_unset && field.has_presence()) {
    const QueryValue unset = FieldReader(field).read(field.containing_type().default_instance());
    kind_ = unset.kind();
    form_ = Values::form(unset);
    if (const auto type = unset.enum_type()) enum_type_ = std::bit_cast<std::uint64_t>(*type);
  }

  const FieldLayout* layout_;
  std::uint64_t enum_type_ = 0;
  QueryKind kind_{};
  Form form_{};
  bool null_if_unset_;
};

}  // namespace dynmsg::detail::cel
