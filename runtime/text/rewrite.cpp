// Walks a text's syntax beside the messages before and after an edit, and patches what differs.

#include "runtime/text/rewrite.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <dynmsg/any.hpp>

#include "runtime/message/edit.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"
#include "runtime/text/new_parts.hpp"
#include "runtime/text/patcher.hpp"
#include "runtime/text/read_values.hpp"

namespace dynmsg::detail {
namespace {

using Occurrences = std::vector<const TextField*>;

/// One element of a list or map, wherever it is written.
struct ElementSyntax {
  const TextField* field;
  const TextValue* value;
  bool removed = false;
};

/// The fields that a block loses and gains.
struct BlockChanges {
  std::vector<const TextField*> removed;
  TextPatcher::Parts added;

  void remove(const Occurrences& fields) {
    removed.insert(removed.end(), fields.begin(), fields.end());
  }
};

std::vector<ElementSyntax> elements_of(const Occurrences& fields) {
  std::vector<ElementSyntax> elements;
  for (const TextField* field : fields) {
    for (const TextValue& value : field->values) elements.push_back({field, &value});
  }
  return elements;
}

const TextField* find_entry_part(const TextValue& entry, const FieldDef& part) {
  const auto found = std::find_if(entry.fields.begin(), entry.fields.end(),
                                  [&](const TextField& field) { return field.field == &part; });
  return found == entry.fields.end() ? nullptr : &*found;
}

bool same_scalar(const FieldDef& field, const Cell& left, const Cell& right) {
  return info(field.kind).is_text() ? left.text() == right.text() : left.bits == right.bits;
}

/// Recurses once for each level of the text, which `from_text` has bounded.
class TextRewriter {
 public:
  TextRewriter(std::string_view text, const EditedPlaces& edited, const Limits& limits)
      : text_(text), edited_(edited), printer_{limits}, patcher_(text) {}

  std::string run(Source before, Source after) {
    const TextValue whole = read_text_syntax(*before.type, text_);
    if (!whole.fields.empty()) {
      update_block(whole, before, after);
    } else if (const std::string fields = printer_.fields(after); !fields.empty()) {
      patcher_.fill_text(fields);
    }
    return patcher_.finish();
  }

 private:
  /// Sets the path to that of a part for as long as it lives.
  struct PathScope {
    explicit PathScope(std::string& scoped) : path(scoped), size(scoped.size()) {}
    PathScope(const PathScope&) = delete;
    PathScope& operator=(const PathScope&) = delete;
    ~PathScope() { path.resize(size); }
    std::string& path;
    std::size_t size;
  };

  void update_value(const TextValue& value, const FieldDef& field, const Cell& before,
                    const Cell& after) {
    if (field.message != nullptr) {
      update_message(value, {field.message, before.message}, {field.message, after.message});
    } else if (!same_scalar(field, before, after)) {
      patcher_.replace(value, printer_.value(field, after));
    }
  }

  void update_message(const TextValue& block, Source before, Source after) {
    if (!block.fields.empty()) return update_block(block, before, after);
    const std::string fields = printer_.fields(after);
    if (!fields.empty()) patcher_.fill_block(block, fields);
  }

  void update_block(const TextValue& block, Source before, Source after) {
    std::map<std::uint32_t, Occurrences> known;
    Occurrences unknown;
    const TextField* payload = nullptr;
    for (const TextField& field : block.fields) {
      if (field.field != nullptr) known[field.field->index].push_back(&field);
      if (field.kind == TextField::Kind::unknown) unknown.push_back(&field);
      if (field.kind == TextField::Kind::payload) payload = &field;
    }

    BlockChanges changes;
    const MessageTable& table = *before.type->table;
    if (payload != nullptr && !update_payload(payload->values[0], before, after)) {
      changes.remove({payload});
      changes.remove(unknown);
      changes.added = {printer_.fields(after)};
      return apply(block, std::move(changes));
    }
    if (payload == nullptr) {
      for_each_set_field(after, [&](const FieldDef& field) { known.try_emplace(field.index); });
    }
    for (const auto& [index, fields] : known) {
      update_field(block, fields, before.type->fields[index], before.data, after.data, changes);
    }
    if (unknown_bytes(table, before.data) != unknown_bytes(table, after.data)) {
      changes.remove(unknown);
      changes.added.push_back(printer_.unknown_fields(after));
    }
    apply(block, std::move(changes));
  }

  /// A new field takes the place of one that goes, as when a oneof changes its member.
  void apply(const TextValue& block, BlockChanges changes) {
    std::erase(changes.added, "");
    auto added = changes.added.begin();
    for (const TextField* field : changes.removed) {
      if (added != changes.added.end()) {
        patcher_.replace(*field, *added++);
      } else {
        patcher_.remove(*field);
      }
    }
    if (added != changes.added.end()) {
      add_fields_after(block, block.fields.back(), {added, changes.added.end()});
    }
  }

  void add_fields_after(const TextValue& block, const TextField& anchor,
                        const TextPatcher::Parts& fields) {
    patcher_.add_fields_after(anchor, &anchor == &block.fields[0] ? nullptr : &anchor - 1, fields);
  }

  /// Returns false if the `Any` no longer holds a message of the same type.
  [[gnu::noinline]] bool update_payload(const TextValue& block, Source before, Source after) {
    const auto is_kept = [&](const FieldDef& field) {
      return same_scalar(field, read(before.data, field), read(after.data, field));
    };
    if (!is_kept(before.type->fields[0])) return false;
    if (is_kept(before.type->fields[1])) return true;
    const ParseOptions options{.allow_partial = true, .borrow = true, .limits = printer_.limits};
    const auto old_payload = unpack_any(Access::make<MessageView>(before), options);
    const auto new_payload = unpack_any(Access::make<MessageView>(after), options);
    if (!old_payload || !new_payload) return false;
    update_message(block, Access::source(*old_payload), Access::source(*new_payload));
    return true;
  }

  void update_field(const TextValue& block, const Occurrences& written, const FieldDef& field,
                    const Message* before, const Message* after, BlockChanges& changes) {
    const PathScope scope(path_);
    add_field_step(path_, field);
    const bool is_edited = edited_.paths.contains(path_);
    const bool has_number = std::any_of(written.begin(), written.end(), [](const TextField* one) {
      return one->kind == TextField::Kind::numbered;
    });
    if (is_edited && edited_.cleared) return changes.remove(written);
    if (written.empty() || has_number) {
      if (is_set(before, field) == is_set(after, field) &&
          field_value(before, field) == field_value(after, field)) {
        return;
      }
      changes.remove(written);
      if (is_set(after, field)) add_whole(field, read(after, field), changes);
    } else if (field.cardinality == Cardinality::list) {
      update_list(block, written, read(before, field), read(after, field), changes);
    } else if (field.cardinality == Cardinality::map) {
      update_map(block, written, before, after, changes);
    } else if (is_set(after, field) || (is_edited && !field.has_presence)) {
      update_value(written[0]->values[0], field, read(before, field), read(after, field));
    } else if (is_set(before, field)) {
      changes.remove(written);
    }
  }

  void add_whole(const FieldDef& field, const Cell& cell, BlockChanges& changes) const {
    const auto add = [&](const std::string& value) {
      changes.added.push_back(PartPrinter::named(field, value));
    };
    if (field.cardinality == Cardinality::single) return add(printer_.value(field, cell));
    for (std::size_t at = 0; at < cell.size; ++at) {
      if (field.cardinality == Cardinality::list) {
        add(printer_.value(field, element(cell, field.kind, at)));
      } else if (!cell.entries[at].is_gap()) {
        add(printer_.entry(field, cell.entries[at]));
      }
    }
  }

  [[gnu::noinline]] void update_list(const TextValue& block, const Occurrences& written,
                                     const Cell& before, const Cell& after, BlockChanges& changes) {
    const FieldDef& field = *written[0]->field;
    std::vector<ElementSyntax> elements = elements_of(written);
    std::vector<std::size_t> kept;
    for (std::size_t index = 0; index < elements.size(); ++index) {
      if (edited_.cleared && after.size < before.size) {
        const PathScope scope(path_);
        add_index_step(path_, index);
        elements[index].removed = edited_.paths.contains(path_);
      }
      if (!elements[index].removed) kept.push_back(index);
    }

    // Where a list was replaced by one of another length, equal ends keep their comments.
    const auto same = [&](std::size_t old_index, std::size_t new_index) {
      return to_value(field, element(before, field.kind, kept[old_index])) ==
             to_value(field, element(after, field.kind, new_index));
    };
    const std::size_t shorter = std::min<std::size_t>(kept.size(), after.size);
    std::size_t paired = shorter;
    if (kept.size() != after.size) {
      std::size_t prefix = 0;
      while (prefix < shorter && same(prefix, prefix)) ++prefix;
      const auto from_end = [&](std::size_t size) { return size - (shorter - paired) - 1; };
      while (paired > prefix && same(from_end(kept.size()), from_end(after.size))) --paired;
    }
    for (std::size_t at = 0; at < paired; ++at) {
      const PathScope scope(path_);
      add_index_step(path_, kept[at]);
      update_value(*elements[kept[at]].value, field, element(before, field.kind, kept[at]),
                   element(after, field.kind, at));
    }
    for (std::size_t at = 0; at < kept.size() - shorter; ++at) {
      elements[kept[paired + at]].removed = true;
    }
    TextPatcher::Parts added;
    for (std::size_t at = 0; at < after.size - shorter; ++at) {
      added.push_back(printer_.value(field, element(after, field.kind, paired + at)));
    }
    splice(block, written, elements, paired == 0 ? 0 : kept[paired - 1] + 1, added, changes);
  }

  [[gnu::noinline]] void update_map(const TextValue& block, const Occurrences& written,
                                    const Message* before, const Message* after,
                                    BlockChanges& changes) {
    const FieldDef& field = *written[0]->field;
    std::vector<ElementSyntax> elements = elements_of(written);
    std::unordered_set<const Entry*> seen;
    std::string buffer;
    // Backwards, since the last entry of a key is the one that counts.
    for (auto entry = elements.rbegin(); entry != elements.rend(); ++entry) {
      Cell key = read(default_message(*field.message), field.map_key());
      if (const TextField* part = find_entry_part(*entry->value, field.map_key())) {
        const TextValue& literal = part->values[0];
        TextScanner scanner(text_.substr(literal.begin, literal.end - literal.begin));
        key = read_scalar(scanner, field.map_key(), buffer);
      }
      const Entry* now = find_key(after, field, key);
      entry->removed = now == nullptr;
      if (now == nullptr || !seen.insert(now).second) continue;
      const PathScope scope(path_);
      add_key_step(path_, field, key);
      update_entry(*entry->value, field.map_value(), find_key(before, field, key)->value,
                   now->value);
    }
    TextPatcher::Parts added;
    const Cell map = read(after, field);
    for (const Entry& entry : map.elements<Entry>()) {
      if (!entry.is_gap() && !seen.contains(&entry)) added.push_back(printer_.entry(field, entry));
    }
    splice(block, written, elements, elements.size(), added, changes);
  }

  void update_entry(const TextValue& entry, const FieldDef& field, const Cell& before,
                    const Cell& after) {
    if (const TextField* part = find_entry_part(entry, field)) {
      return update_value(part->values[0], field, before, after);
    }
    if (to_value(field, before) == to_value(field, after)) return;
    const std::string part = PartPrinter::named(field, printer_.value(field, after));
    if (entry.fields.empty()) return patcher_.fill_block(entry, part);
    add_fields_after(entry, entry.fields.back(), {part});
  }

  /// Takes out the elements that are marked, and puts the new values before that at `position`.
  void splice(const TextValue& block, const Occurrences& written,
              std::span<const ElementSyntax> elements, std::size_t position,
              const TextPatcher::Parts& values, BlockChanges& changes) {
    const auto is_kept = [](const ElementSyntax& element) { return !element.removed; };
    std::unordered_set<const TextValue*> last_kept;
    std::span<const ElementSyntax> rest = elements;
    for (const TextField* field : written) {
      const auto own = rest.first(field->values.size());
      rest = rest.subspan(own.size());
      const auto last = std::find_if(own.rbegin(), own.rend(), is_kept);
      if (last == own.rend()) {
        if (!own.empty()) changes.removed.push_back(field);
        continue;
      }
      last_kept.insert(last->value);
      if (last != own.rbegin()) patcher_.remove_separator(*last->value);
      for (const ElementSyntax& element : own) {
        if (element.removed) patcher_.remove(*element.value);
      }
    }
    if (values.empty()) return;

    TextPatcher::Parts fields;
    for (const std::string& value : values) {
      fields.push_back(PartPrinter::named(*written[0]->field, value));
    }
    const auto front = elements.first(position);
    if (const auto anchor = std::find_if(front.rbegin(), front.rend(), is_kept);
        anchor != front.rend()) {
      if (!anchor->field->is_bracketed_list) return add_fields_after(block, *anchor->field, fields);
      patcher_.add_elements_after(*anchor->value, last_kept.contains(anchor->value), values);
    } else if (elements.empty()) {
      patcher_.fill_list(*written.back(), values);
    } else if (elements[0].removed) {
      changes.added.insert(changes.added.end(), fields.begin(), fields.end());
    } else if (elements[0].field->is_bracketed_list) {
      patcher_.add_before(*elements[0].value, ",", values);
    } else {
      patcher_.add_before(*elements[0].field, "", fields);
    }
  }

  std::string_view text_;
  const EditedPlaces& edited_;
  PartPrinter printer_;
  TextPatcher patcher_;
  std::string path_;
};

}  // namespace

Result<std::string> rewrite_text(std::string_view text, Source before, Source after,
                                 const EditedPlaces& edited, const Limits& limits) {
  try {
    return TextRewriter(text, edited, limits).run(before, after);
  } catch (const Exception& exception) {
    return exception.error();
  }
}

}  // namespace dynmsg::detail
