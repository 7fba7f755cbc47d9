#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/json.hpp>

#include "runtime/base/output_buffer.hpp"
#include "runtime/json/path_builder.hpp"
#include "runtime/message/key_order.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::json {

/// Writes one message as ProtoJSON.
///
/// Every member and element is followed by a comma, and closing its container takes the last back.
class Printer {
 public:
  Printer(const SchemaData& schema, const JsonPrintOptions& options, std::string& out) noexcept
      : schema_(schema),
        options_(options),
        out_(size_limit(options.limits), &out),
        path_(options.limits) {}

  [[nodiscard]] Result<void> run(Source source);

 private:
  // print.cpp
  void message(Source source);
  void members(Source source);
  void member(const FieldDef& field, const Cell& cell);
  void key(const FieldDef& field);
  void spelled_key(const FieldDef& field);
  void content(const FieldDef& field, const Cell& cell);
  void list(const FieldDef& field, const Cell& list);
  void map(const FieldDef& field, const Cell& map);
  void map_key(const FieldDef& field, const Cell& key);
  void value(const FieldDef& field, const Cell& cell);
  void enum_value(const EnumDef& type, std::int32_t number);
  void note_unknown_fields(Source source);

  // print_well_known.cpp
  void well_known(Source source);
  void any(Source source);
  [[nodiscard]] Source unpack(Source any);
  void field_mask(Source source);
  void dynamic_value(Source source);

  void open(char bracket) {
    out_.append(bracket);
    ++nesting_;
  }
  void close(char bracket) {
    --nesting_;
    if (out_.view().back() == ',') {
      out_.truncate(out_.size() - 1);
      new_line();
    }
    out_.append(bracket);
  }
  void new_line() {
    if (options_.indent == 0) return;
    out_.append('\n');
    out_.append_spaces(nesting_ * options_.indent);
  }
  void space() {
    if (options_.indent != 0) out_.append(' ');
  }
  void fixed_key(std::string_view quoted_with_colon) {
    new_line();
    out_.append(quoted_with_colon);
    space();
  }

  const SchemaData& schema_;
  const JsonPrintOptions& options_;
  OutputBuffer out_;
  std::size_t nesting_ = 0;
  KeyOrder entries_;                      // Of the maps being written, outermost first.
  std::vector<DynamicMessage> payloads_;  // Of the open `Any`s, which `path_` may point into.
  std::size_t memory_limit_ = 0;          // For those payloads together.
  std::size_t memory_used_ = 0;
  PathBuilder path_;
};

}  // namespace dynmsg::detail::json
