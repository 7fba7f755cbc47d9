#include "runtime/text/print.hpp"

#include <string>
#include <utility>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/key_order.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/text/layout.hpp"
#include "runtime/text/literals.hpp"
#include "runtime/text/print_unknown.hpp"
#include "runtime/wire/payload_budget.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// Thrown past the depth limit. The path grows at its front on the way up.
struct PrintedTooDeep {
  std::string path;
};

enum class PastDepth : std::uint8_t { fail, elide };

/// The only two that every release of libprotobuf reads in brackets.
bool has_usual_prefix(std::string_view url) {
  const std::string_view prefix = url.substr(0, url.rfind('/'));
  return prefix == "type.googleapis.com" || prefix == "type.googleprod.com";
}

/// Recurses once for each level, which the depth limit bounds.
class TextPrinter {
 public:
  TextPrinter(OutputBuffer& out, KeyOrder& order, bool single_line, const Limits& limits,
              PastDepth past_depth)
      : out_(out),
        layout_(out, single_line),
        limits_(limits),
        max_level_(depth_limit(limits)),
        past_depth_(past_depth),
        order_(order) {}

  void print_text(Source source) {
    print_fields(source, 0);
    layout_.finish();
  }

  /// For a single line only.
  void print_value(const Value& value) {
    if (value.kind() == ValueKind::message) {
      out_.append("{ ");
      print_fields(Access::source(value.as<MessageView>()), 0);
      out_.append('}');
    } else if (value.kind() == ValueKind::list) {
      print_list(value.as<ListView>());
    } else if (value.kind() == ValueKind::map) {
      const auto [field, message] = Access::parts(value.as<MapView>());
      print_entry_list(*field, read(message, *field));
    } else if (value.kind() == ValueKind::string) {
      write_string(out_, value.as<std::string_view>());
    } else if (value.kind() == ValueKind::bytes) {
      write_bytes(out_, value.as<std::string_view>());
    } else {
      write_scalar(out_, value.kind(), Access::enum_of(value), number_cell(Access::bits(value)));
    }
  }

 private:
  void print_fields(Source source, std::size_t level) {
    const MessageDef& type = *source.type;
    if (type.well_known == WellKnown::any && print_expanded(source, level)) return;
    for_each_set_bit(*type.table, source.data, [&](std::uint32_t index) {
      if (index == type.table->field_count) {
        print_unknown(unknown_bytes(*type.table, source.data), level);
      } else {
        print_field(type.fields[index], cell_at(source.data, type.fields[index].offset), level);
      }
    });
  }

  void print_field(const FieldDef& field, const Cell& cell, std::size_t level) {
    std::size_t index = 0;
    try {
      if (field.cardinality == Cardinality::single) {
        print_item(field, cell, level);
      } else if (field.cardinality == Cardinality::list) {
        for (; index < cell.size; ++index)
          print_item(field, element(cell, field.kind, index), level);
      } else {
        for_each_entry(field, cell, [&](const Entry& entry) {
          print_name(field, level);
          print_block(level, [&] { print_entry(field, entry, level + 1); });
        });
      }
    } catch (PrintedTooDeep& fault) {
      std::string step;
      add_field_step(step, field);
      if (field.cardinality == Cardinality::list) add_index_step(step, index);
      fault.path = step + (fault.path.empty() || fault.path[0] == '[' ? "" : ".") + fault.path;
      throw;
    }
  }

  void print_name(const FieldDef& field, std::size_t level) {
    if (field.is_extension) {
      print_bracketed(field.text_name, level);
    } else {
      layout_.start_item(level, field.text_name);
    }
  }

  void print_bracketed(std::string_view name, std::size_t level) {
    layout_.start_item(level, "[");
    out_.append(name);
    out_.append(']');
  }

  void print_item(const FieldDef& field, const Cell& value, std::size_t level) {
    print_name(field, level);
    if (field.message != nullptr) {
      print_block(level, [&] { print_fields({field.message, value.message}, level + 1); });
      return;
    }
    layout_.start_value();
    if (!write_scalar(out_, info(field.kind).value_kind, field.enumeration, value)) exact_ = false;
    layout_.end_item();
  }

  template <class PrintContent>
  void print_block(std::size_t level, PrintContent&& print_content) {
    layout_.open_block();
    if (level < max_level_) {
      print_content();
    } else {
      if (past_depth_ == PastDepth::fail) throw PrintedTooDeep{};
      layout_.start_item(level + 1, "...");
      layout_.end_item();
    }
    layout_.close_block(level);
  }

  void print_entry(const FieldDef& field, const Entry& entry, std::size_t level) {
    try {
      print_item(field.map_key(), entry.key, level);
      print_item(field.map_value(), entry.value, level);
    } catch (PrintedTooDeep& fault) {
      std::string step;
      add_key_step(step, field, entry.key);
      fault.path = step + (fault.path.empty() ? "" : ".") + fault.path;
      throw;
    }
  }

  /// In key order, but inside an `Any` in the order of its bytes, which are part of its value.
  template <class Visit>
  void for_each_entry(const FieldDef& field, const Cell& map, Visit&& visit) {
    if (in_payload_ || map.size <= 1) {
      for (const Entry& entry : std::span(map.entries, map.size)) {
        if (!entry.is_gap()) visit(entry);
      }
      return;
    }
    const std::size_t first = order_.size();
    append_in_key_order(map, field.map_key().kind, order_);
    for (std::size_t at = first, end = order_.size(); at < end; ++at) visit(*order_[at].entry);
    order_.resize(first);
  }

  [[gnu::noinline]] void print_unknown(std::string_view fields, std::size_t level) {
    const FieldsForm form = form_of_fields(fields, max_level_ - level);
    if (form == FieldsForm::unusable && past_depth_ == PastDepth::fail) throw PrintedTooDeep{};
    if (form != FieldsForm::shortest) exact_ = false;
    print_wire_fields(layout_, fields, level, max_level_);
  }

  /// Writes an `Any` as `[url] { ... }` if that reads back to the same bytes, and else nothing.
  [[gnu::noinline]] bool print_expanded(Source any, std::size_t level) {
    const std::string_view url = read(any.data, any.type->fields[0]).text();
    const std::string_view bytes = read(any.data, any.type->fields[1]).text();
    const MessageDef* type = resolve_type_url(*any.type->schema, url);
    if (type == nullptr || !has_usual_prefix(url) || level == max_level_ ||
        !unknown_bytes(*any.type->table, any.data).empty()) {
      return false;
    }
    Limits limits = limits_;
    limits.max_depth = max_level_ - level - 1;
    TextPrinter inner(*this, PayloadTag{});
    const auto payload = inner.budget_.parse(*type, bytes, {.borrow = true, .limits = limits});
    if (!payload) return false;
    if (const auto again = payload->serialize({.limits = limits}); !again || *again != bytes) {
      return false;
    }

    const std::size_t start = out_.size();
    try {
      inner.print_bracketed(url, level);
      inner.print_block(level, [&] { inner.print_fields(Access::source(*payload), level + 1); });
    } catch (const PrintedTooDeep&) {
      inner.exact_ = false;
    }
    if (!inner.exact_) out_.truncate(start);
    return inner.exact_;
  }

  void print_list(const ListView& list) {
    out_.append('[');
    std::string_view separator;
    for (const Value value : list) {
      out_.append(std::exchange(separator, ", "));
      print_value(value);
    }
    out_.append(']');
  }

  void print_entry_list(const FieldDef& field, const Cell& map) {
    out_.append('[');
    std::string_view separator;
    for_each_entry(field, map, [&](const Entry& entry) {
      out_.append(std::exchange(separator, ", "));
      out_.append("{ ");
      print_entry(field, entry, 0);
      out_.append('}');
    });
    out_.append(']');
  }

  struct PayloadTag {};
  TextPrinter(const TextPrinter& outer, PayloadTag)
      : out_(outer.out_),
        layout_(outer.layout_),
        limits_(outer.limits_),
        max_level_(outer.max_level_),
        past_depth_(PastDepth::fail),
        budget_(outer.budget_),
        in_payload_(true),
        order_(outer.order_) {}

  OutputBuffer& out_;
  TextLayout layout_;
  Limits limits_;
  std::size_t max_level_;
  PastDepth past_depth_;
  PayloadBudget budget_;
  bool in_payload_ = false;
  bool exact_ = true;  ///< Whether the text so far reads back to the same bytes, not just equal.
  KeyOrder& order_;
};

}  // namespace

Result<void> append_text_format(std::string& out, Source source, const TextPrintOptions& options) {
  try {
    OutputBuffer buffer(size_limit(options.limits), &out);
    KeyOrder order;
    TextPrinter(buffer, order, options.single_line, options.limits, PastDepth::fail)
        .print_text(source);
    buffer.finish();
    return {};
  } catch (const PrintedTooDeep& fault) {
    return too_deep(depth_limit(options.limits)).with_place({.path = fault.path});
  } catch (const OutputLimitReached&) {
    return too_large(size_limit(options.limits));
  }
}

}  // namespace detail

Result<std::string> to_text(MessageArg message, const TextPrintOptions& options) {
  using namespace detail;
  std::string text;
  const Result<void> done = append_text_format(text, Access::source(message), options);
  if (!done) return done.error();
  return text;
}

std::string to_line(MessageArg message) {
  using namespace detail;
  OutputBuffer out(SIZE_MAX);
  KeyOrder order;
  TextPrinter(out, order, true, {}, PastDepth::elide).print_text(Access::source(message));
  return out.take();
}

void append_value(std::string& out, Value value) {
  using namespace detail;
  OutputBuffer buffer(SIZE_MAX, &out);
  if (value.kind() < ValueKind::string) {
    write_scalar(buffer, value.kind(), Access::enum_of(value), number_cell(Access::bits(value)));
  } else {
    KeyOrder order;
    TextPrinter(buffer, order, true, {}, PastDepth::elide).print_value(value);
  }
  buffer.finish();
}

std::string to_string(Value value) {
  std::string text;
  append_value(text, value);
  return text;
}

}  // namespace dynmsg
