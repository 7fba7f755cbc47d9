#include "runtime/text/parse.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/required.hpp"
#include "runtime/text/field_names.hpp"
#include "runtime/text/read_values.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// Puts a field in front of the path of a fault that was found in its value.
void add_step(TextFault& fault, const FieldDef& field, std::optional<std::size_t> index,
              const Cell* key = nullptr) {
  Place place = fault.error.place();
  std::string path;
  add_field_step(path, field);
  if (index) add_index_step(path, *index);
  if (key != nullptr) add_key_step(path, field, *key);
  place.path = place.path.empty() ? path : path + "." + place.path;
  fault.error = fault.error.with_place(std::move(place));
}

[[noreturn]] void refuse_second(const FieldDef& field, const FieldDef& earlier,
                                std::size_t offset) {
  fail_at(offset, {ErrorCode::malformed,
                   &field == &earlier
                       ? fmt::format("{} is given twice, but is not repeated", field.text_name)
                       : fmt::format("{} and {} are both given, but the oneof {} holds only one",
                                     earlier.text_name, field.text_name, field.oneof->name)});
}

void require_unset(const Message* message, const FieldDef& field, std::size_t offset) {
  if (field.cardinality != Cardinality::single) return;
  if (is_set(message, field)) refuse_second(field, field, offset);
  if (field.oneof == nullptr) return;
  if (const FieldDef* member = set_member(message, *field.oneof)) {
    refuse_second(field, *member, offset);
  }
}

/// Reads one text into one tree. It recurses once for each level, which `Depth` bounds.
class TextParser {
 public:
  TextParser(TextScanner& scanner, const TextParseOptions& options, std::size_t memory,
             ReadShorthand read_shorthand)
      : scanner_(scanner), options_(options), memory_(memory), read_shorthand_(read_shorthand) {}

  /// Reads fields up to `closer`, for the block that opened at `start`.
  DynamicMessage read_tree(const MessageDef& type, char closer, std::size_t start, Depth depth,
                           std::size_t room) {
    auto message = Access::make<DynamicMessage>(&type, room);
    const Target target = Access::target(message);
    target.arena->set_limit(memory_);
    read_fields(target, closer, start, depth);
    target.arena->remove_limit();
    if (incomplete_at_ && !options_.allow_partial) {
      const Result<void> complete = check_required(target);
      if (!complete) fail_at(*incomplete_at_, complete.error());
    }
    return message;
  }

 private:
  void read_block(Target target, Depth outside) {
    if (read_shorthand_ != nullptr && accept_shorthand(target)) return;
    const std::size_t start = scanner_.offset();
    const char closer = scanner_.open_block();
    read_fields(target, closer, start, outside.deeper(start));
  }

  [[gnu::noinline]] bool accept_shorthand(Target target) {
    const char first = scanner_.peek();
    if (target.type->well_known == WellKnown::none || first == '{' || first == '<') return false;
    const std::size_t start = scanner_.offset();
    const bool is_string = first == '"' || first == '\'';
    const Result<DynamicMessage> message = read_shorthand_(
        *target.type, is_string ? scanner_.string(buffer_) : scanner_.scalar_spelling(), is_string);
    if (!message) fail_at(start, message.error());
    Access::make<MessageRef>(target).merge(*message);
    return true;
  }

  void read_fields(Target target, char closer, std::size_t start, Depth depth) {
    const std::size_t first_zero = zeros_.size();
    const FieldDef* previous = nullptr;
    while (!scanner_.close_block(closer, start)) {
      const std::size_t offset = scanner_.offset();
      if (const FieldDef* field = read_name(target, previous, closer, depth)) {
        require_unset(target.data, *field, offset);
        read_values(target, *field, depth);
        previous = field;
      }
      scanner_.skip_separator();
    }
    for (; zeros_.size() > first_zero; zeros_.pop_back()) clear_bit(target.data, zeros_.back());
    note_if_incomplete(target, start);
  }

  void note_if_incomplete(Target target, std::size_t start) {
    if (!incomplete_at_ && lacks_required(*target.type->table, target.data)) incomplete_at_ = start;
  }

  /// Null if what stood here was no ordinary field, and has been read whole.
  const FieldDef* read_name(Target target, const FieldDef* previous, char closer, Depth depth) {
    const MessageDef& type = *target.type;
    const std::size_t offset = scanner_.offset();
    if (is_letter(scanner_.peek())) [[likely]] {
      const std::string_view name = scanner_.identifier({});
      const FieldDef* field = find_text_field(type, name, previous);
      if (field != nullptr) return field;
      require_reserved(type, name, offset);
      skip_field_value(scanner_, depth);
    } else if (is_digit(scanner_.peek())) {
      read_numbered(target, depth);
    } else if (scanner_.peek() == '[') {
      return read_bracketed(target, depth);
    } else {
      scanner_.unexpected(closer == '}'   ? R"(a field name or "}")"
                          : closer == '>' ? R"(a field name or ">")"
                                          : "a field name");
    }
    return nullptr;
  }

  void read_values(Target target, const FieldDef& field, Depth depth) {
    if (field.cardinality == Cardinality::map) {
      scanner_.accept(':');
      scanner_.each_value([&] { read_entry(target, field, depth); });
      return;
    }
    std::optional<std::size_t> index;
    try {
      read_colon(field);
      if (field.cardinality == Cardinality::single) {
        read_single(target, field, depth);
        return;
      }
      scanner_.each_value([&] {
        index = read(target.data, field).size;
        if (field.message != nullptr) {
          read_block(append_child(target, field), depth);
        } else {
          append(target, field, read_scalar(scanner_, field, buffer_));
        }
      });
    } catch (TextFault& fault) {
      add_step(fault, field, index);
      throw;
    }
  }

  void read_colon(const FieldDef& field) {
    if (!scanner_.accept(':') && field.message == nullptr) scanner_.unexpected(R"(":")");
    if (scanner_.peek() == '[' && field.cardinality == Cardinality::single) {
      refuse_list(field, scanner_.offset());
    }
  }

  void read_single(Target target, const FieldDef& field, Depth depth) {
    if (field.message != nullptr) {
      read_block(mutable_child(target, field), depth);
    } else {
      store_given(target, field, read_scalar(scanner_, field, buffer_));
    }
  }

  void store_given(Target target, const FieldDef& field, const Cell& value) {
    store(target, field, value);
    if (!is_set(target.data, field)) {
      set_bit(target.data, field.index);
      zeros_.push_back(field.index);
    }
  }

  void read_entry(Target target, const FieldDef& field, Depth outside) {
    const FieldDef& key_field = field.map_key();
    const FieldDef& value_field = field.map_value();
    const Message* const no_entry = default_message(*field.message);
    Cell key = read(no_entry, key_field);
    Cell value = read(no_entry, value_field);
    bool has_key = false;
    bool has_value = false;
    std::string key_buffer;
    std::string value_buffer;
    try {
      const std::size_t start = scanner_.offset();
      const char closer = scanner_.open_block();
      const Depth depth = outside.deeper(start);
      std::optional<Target> child;
      while (!scanner_.close_block(closer, start)) {
        const std::size_t offset = scanner_.offset();
        const bool is_key = scanner_.accept_word("key");
        if (!is_key && !scanner_.accept_word("value")) scanner_.unexpected("key or value");
        const FieldDef& part = is_key ? key_field : value_field;
        if (is_key ? has_key : has_value) refuse_second(part, part, offset);
        read_colon(part);
        if (part.message == nullptr) {
          (is_key ? key : value) = read_scalar(scanner_, part, is_key ? key_buffer : value_buffer);
        } else {
          child = has_key ? fresh_child(target, field, key) : loose_child(target, value_field);
          read_block(*child, depth);
          if (has_key) child.reset();
        }
        (is_key ? has_key : has_value) = true;
        scanner_.skip_separator();
      }
      if (value_field.message == nullptr) {
        put(target, field, key, value);
      } else if (child) {
        std::memcpy(put_child(target, field, key).data, child->data, child->type->table->size);
      } else if (!has_value) {
        note_if_incomplete(fresh_child(target, field, key), start);
      }
    } catch (TextFault& fault) {
      add_step(fault, field, std::nullopt, has_key ? &key : nullptr);
      throw;
    }
  }

  /// Empty even if the key was given before: the last entry wins.
  static Target fresh_child(Target target, const FieldDef& field, const Cell& key) {
    const Target child = put_child(target, field, key);
    start_message(reinterpret_cast<std::byte*>(child.data), *child.type->table);
    return child;
  }

  /// For a map's value that comes before its key.
  static Target loose_child(Target target, const FieldDef& field) {
    const MessageTable& table = *field.message->table;
    return {field.message, start_message(target.arena->allocate(table.size), table), target.arena};
  }

  [[gnu::noinline]] const FieldDef* read_bracketed(Target target, Depth depth) {
    const std::size_t offset = scanner_.offset();
    const std::string name = scanner_.bracketed_name();
    if (name.find('/') == std::string::npos) return &find_extension(*target.type, name, offset);

    const MessageDef& type = find_payload_type(*target.type, name, offset);
    const FieldDef& url_field = target.type->fields[0];
    const FieldDef& value_field = target.type->fields[1];
    require_unset(target.data, url_field, offset);
    require_unset(target.data, value_field, offset);
    scanner_.accept(':');
    const std::size_t start = scanner_.offset();
    const char closer = scanner_.open_block();
    const Depth inside = depth.deeper(start);
    const DynamicMessage payload =
        TextParser(scanner_, options_, spare_memory(target), read_shorthand_)
            .read_tree(type, closer, start, inside, 0);
    const Result<std::string> bytes =
        payload.serialize({.allow_partial = true, .limits = options_.limits});
    if (!bytes) fail_at(offset, bytes.error());
    store_given(target, url_field, text_cell(name));
    store_given(target, value_field, text_cell(*bytes));
    return nullptr;
  }

  [[gnu::noinline]] void read_numbered(Target target, Depth depth) {
    const std::size_t offset = scanner_.offset();
    std::string encoded;
    const std::int32_t number = read_numbered_field(scanner_, depth, encoded);
    if (encoded.empty()) return;
    if (encoded.size() > size_ceiling) fail_at(offset, too_large(size_ceiling));
    if (!target.type->message_set && target.type->find(number) == nullptr) {
      append_unknown(*target.arena, *target.type->table, target.data, encoded);
      return;
    }
    // Only the wire parser knows whether these bytes are a field's value or stay unknown.
    auto part = Access::make<DynamicMessage>(target.type, encoded.size());
    const Limits limits{.max_depth = depth.remaining(), .max_memory = spare_memory(target)};
    if (const Result<void> parsed = part.parse(encoded, {.allow_partial = true, .limits = limits});
        !parsed) {
      fail_at(offset, parsed.error().with_place({.path = parsed.error().place().path}));
    }
    for_each_set_field(Access::source(part), [&](const FieldDef& field) {
      require_unset(target.data, field, offset);
      if (!incomplete_at_ && !check_required(Access::source(part))) incomplete_at_ = offset;
    });
    Access::make<MessageRef>(target).merge(part);
  }

  /// What is left for a tree that is built beside the target's.
  [[nodiscard]] std::size_t spare_memory(Target target) const {
    if (target.arena->size() >= memory_) throw ArenaLimitReached{};
    return memory_ - target.arena->size();
  }

  TextScanner& scanner_;
  const TextParseOptions& options_;
  std::size_t memory_;
  ReadShorthand read_shorthand_;
  std::string buffer_;
  /// Fields without presence that were given as zero. Their bits stay set until their message ends,
  /// so that a second value is noticed.
  std::vector<std::uint32_t> zeros_;
  std::optional<std::size_t> incomplete_at_;  ///< The first block that lacked a required field.
};

Error placed(const Error& error, std::string_view text, std::size_t offset) {
  Place place = place_in_text(text, offset);
  place.path = error.place().path;
  return error.with_place(std::move(place));
}

}  // namespace

Result<DynamicMessage> parse_text_format(const MessageDef& type, std::string_view text,
                                         const TextParseOptions& options,
                                         ReadShorthand read_shorthand) {
  if (text.size() > size_limit(options.limits)) return too_large(size_limit(options.limits));
  const Result<std::string_view> body = without_byte_order_mark(text);
  if (!body) return body.error();

  const std::size_t memory = memory_limit(options.limits, text.size());
  TextScanner scanner(*body);
  try {
    return TextParser(scanner, options, memory, read_shorthand)
        .read_tree(type, '\0', 0, {0, depth_limit(options.limits)},
                   std::min(text.size(), memory / 2));
  } catch (const TextFault& fault) {
    return placed(fault.error, *body, fault.offset);
  } catch (const ArenaLimitReached&) {
    return placed(too_much_memory(memory), *body, scanner.offset());
  }
}

}  // namespace detail

Result<DynamicMessage> from_text(const MessageType& type, std::string_view text,
                                 const TextParseOptions& options) {
  return detail::parse_text_format(detail::Access::def(type), text, options, nullptr);
}

}  // namespace dynmsg
