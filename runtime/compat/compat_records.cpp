// What a change of schema does to one record: it is decoded as both types, and the two trees are
// walked side by side.

#include <optional>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/any.hpp>
#include <dynmsg/compat.hpp>
#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/compat/compat_rules.hpp"
#include "runtime/message/paths.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// A single value, a list's element or a map's entry.
struct Item {
  std::optional<Value> key;
  Value value;
};

/// Reads the values of a set field in order, whatever its cardinality.
class Items {
 public:
  explicit Items(Value field) : field_(field) {
    if (field.kind() != ValueKind::map) return;
    for (const MapEntry entry : field.as<MapView>()) entries_.push_back({entry.key, entry.value});
  }

  [[nodiscard]] std::size_t size() const {
    if (field_.kind() == ValueKind::list) return field_.as<ListView>().size();
    return field_.kind() == ValueKind::map ? entries_.size() : 1;
  }
  [[nodiscard]] Item at(std::size_t index) const {
    if (field_.kind() == ValueKind::map) return entries_[index];
    return {std::nullopt, field_.kind() == ValueKind::list ? field_.as<ListView>()[index] : field_};
  }

 private:
  Value field_;
  std::vector<Item> entries_;
};

/// A message that stands for a map's entry, as that entry. It stays as it is if it holds more.
Item as_entry(const Item& item) {
  if (item.key || item.value.kind() != ValueKind::message) return item;
  const auto message = item.value.as<MessageView>();
  const std::optional<Field> key = message.type().find_field(1);
  const std::optional<Field> value = message.type().find_field(2);
  if (!key || !value || key->is_list() || value->is_list()) return item;
  for (const auto [field, held] : message.fields()) {
    if (field.number() > 2) return item;
  }
  return {message.get(*key), message.get(*value)};
}

std::string brief(const Value& value) {
  if (value.kind() == ValueKind::message) return "a message";
  const bool is_text = value.kind() == ValueKind::string || value.kind() == ValueKind::bytes;
  return is_text ? quote_excerpt(value.as<std::string_view>()) : to_string(value);
}

// The recursion follows the records' nesting, which decoding has bounded.
class RecordWalk {
 public:
  explicit RecordWalk(Format format) : format_(format) {}

  void messages(MessageView before, MessageView after, const std::string& path) {
    const MessageDef& old_type = *Access::source(before).type;
    const MessageDef& new_type = *Access::source(after).type;
    if (old_type.well_known == WellKnown::any && new_type.well_known == WellKnown::any &&
        payloads(before, after, path)) {
      return;
    }
    ++depth_;
    for (const FieldDef& field : old_type.fields) old_field(before, after, field, path);
    for (const auto [field, value] : after.fields()) {
      if (format_ != Format::binpb || old_type.find(field.number()) != nullptr) continue;
      add(path, fmt::format("unknown field {} is now read as {}", field.number(), field.name()));
    }
    --depth_;
  }

  std::vector<RecordChange> changes;

 private:
  void add(std::string path, std::string message) {
    changes.push_back({std::move(path), std::move(message)});
  }

  [[nodiscard]] const FieldDef* reader_of(const MessageDef& type, const FieldDef& field) const {
    if (format_ == Format::binpb || field.parent->well_known != WellKnown::none) {
      return type.find(field.number);
    }
    const FieldDef* by_key = format_ == Format::json ? json_reader_of(type, field) : nullptr;
    return by_key != nullptr ? by_key : namesake_of(type, field);
  }

  void old_field(MessageView before, MessageView after, const FieldDef& field,
                 const std::string& holder) {
    const auto old_handle = Access::make<Field>(&field);
    const FieldDef* reader = reader_of(*Access::source(after).type, field);
    const bool was_set = before.has(old_handle);
    if (!was_set && reader == nullptr) return;
    const auto change = [&](std::string message) {
      add(path_to(holder, field), std::move(message));
    };
    if (reader == nullptr) return change("it is no longer read");

    const auto new_handle = Access::make<Field>(reader);
    const bool is_set = after.has(new_handle);
    if (!was_set && !is_set && !default_changed(field, *reader, format_)) return;
    if (was_set && !is_set) {
      // Without presence, a name that went to the number 0 reads as before.
      const bool kept = !field.has_presence && field.cardinality == Cardinality::single &&
                        reader->cardinality == Cardinality::single && reader->message == nullptr &&
                        same(before.get(old_handle), after.get(new_handle));
      if (!kept) change("it is no longer set");
      return;
    }
    if (format_ == Format::binpb && is_reuse(field, *reader)) {
      if (is_set) change(fmt::format("it is now read as {}", reader->name));
      return;
    }
    const Value old_value = before.get(old_handle);
    const Value new_value = after.get(new_handle);
    if (was_set) return items(old_value, new_value, path_to(holder, field));
    if (!is_set) {
      change(fmt::format("unset, it read as {} and now as {}", old_value, new_value));
    } else if (field.has_presence || !same_meaning(old_value, new_value, Format::binpb)) {
      change("it was unset, and is now set");
    }
  }

  static std::string path_to(std::string holder, const FieldDef& field) {
    add_field_step(holder, field);
    return holder;
  }

  void items(const Value& before, const Value& after, const std::string& path) {
    const Items old_items(before);
    const Items new_items(after);
    if (old_items.size() != new_items.size()) {
      return add(path, fmt::format("its count of values goes from {} to {}", old_items.size(),
                                   new_items.size()));
    }
    for (std::size_t index = 0; index < old_items.size(); ++index) {
      const Item held = old_items.at(index);
      const auto place = [&] {
        if (held.key) return fmt::format("{}[{}]", path, *held.key);
        return before.kind() == ValueKind::list ? fmt::format("{}[{}]", path, index) : path;
      };
      const Item read = new_items.at(index);
      const Item old_item = read.key ? as_entry(held) : held;
      const Item new_item = held.key ? as_entry(read) : read;
      if (old_item.key.has_value() != new_item.key.has_value()) {
        // On the wire an entry is a message, which bytes hold as they hold any other.
        const bool as_bytes = (old_item.key ? new_item : old_item).value.kind() == ValueKind::bytes;
        if (format_ != Format::binpb || !as_bytes) add(place(), "it does not fit its new form");
      } else if (old_item.key && !same(*old_item.key, *new_item.key)) {
        add(place(), fmt::format("its key becomes {}", brief(*new_item.key)));
      } else if (old_item.value.kind() == ValueKind::message &&
                 new_item.value.kind() == ValueKind::message) {
        messages(old_item.value.as<MessageView>(), new_item.value.as<MessageView>(), place());
      } else if (!same(old_item.value, new_item.value)) {
        add(place(), fmt::format("{} becomes {}", brief(old_item.value), brief(new_item.value)));
      }
    }
  }

  [[nodiscard]] bool same(const Value& before, const Value& after) const {
    if (before.kind() == ValueKind::message || after.kind() == ValueKind::message) {
      return format_ == Format::binpb &&
             (before.kind() == ValueKind::bytes || after.kind() == ValueKind::bytes);
    }
    return same_meaning(before, after, format_);
  }

  /// Returns false if the payload is opaque to the old schema.
  bool payloads(MessageView before, MessageView after, const std::string& path) {
    if (depth_ >= Limits{}.max_depth) return false;
    const Result<DynamicMessage> old_payload = unpack_any(before, {.borrow = true});
    if (!old_payload) return false;
    const std::string place = path_to(path, Access::source(before).type->fields[1]);
    const Result<DynamicMessage> new_payload = unpack_any(after, {.borrow = true});
    if (!new_payload) {
      add(place, "the payload is refused: " + new_payload.error().with_hint("").to_string());
      return true;
    }
    RecordWalk inside(format_);
    inside.depth_ = depth_ + 1;
    inside.messages(*old_payload, *new_payload, {});
    for (const auto& [inner_path, message] : inside.changes) {
      add(place, fmt::format("in the payload: {}{}{}", inner_path, inner_path.empty() ? "" : ": ",
                             message));
    }
    return true;
  }

  Format format_;
  std::size_t depth_ = 0;
};

}  // namespace
}  // namespace detail

Result<std::vector<RecordChange>> record_changes(const MessageType& before,
                                                 const MessageType& after, std::string_view bytes,
                                                 Format format, const DecodeOptions& options) {
  DynamicMessage old_message(before);
  if (const Result<void> decoded = decode(old_message, bytes, format, options); !decoded) {
    return decoded.error();
  }
  DynamicMessage new_message(after);
  if (const Result<void> decoded = decode(new_message, bytes, format, options); !decoded) {
    const Error& error = decoded.error();
    return std::vector<RecordChange>{
        {error.place().path, "the record is refused: " + error.message()}};
  }
  detail::RecordWalk walk(format);
  walk.messages(old_message, new_message, {});
  return std::move(walk.changes);
}

}  // namespace dynmsg
