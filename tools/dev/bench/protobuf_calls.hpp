#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/json/json.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/message_differencer.h>

#include "tools/dev/bench/workload.hpp"

// The calls into libprotobuf that both the reference and the timed engines make.

namespace dynmsg::bench {

namespace pb = google::protobuf;

/// Replaces the content of `message`.
[[nodiscard]] inline bool read_into(pb::Message& message, Format format, std::string_view input) {
  if (format == Format::binary) return message.ParseFromString(input);
  if (format == Format::json) {
    message.Clear();  // Unlike the other two parsers, this one keeps fields that its input lacks.
    return pb::json::JsonStringToMessage(input, &message).ok();
  }
  pb::TextFormat::Parser parser;
  parser.AllowUnknownField(true);  // Every engine prints unknown fields, by number.
  return parser.ParseFromString(input, &message);
}

/// Replaces `out` by the message as JSON or text.
[[nodiscard]] inline bool print_into(std::string& out, Format format, const pb::Message& message) {
  out.clear();
  return format == Format::json ? pb::json::MessageToJsonString(message, &out).ok()
                                : pb::TextFormat::PrintToString(message, &out);
}

/// Equality under which NaN equals NaN, as in the other engines.
class ProtobufEquality {
 public:
  ProtobufEquality() {
    comparator_.set_treat_nan_as_equal(true);
    differencer_.set_field_comparator(&comparator_);
  }
  bool operator()(const pb::Message& left, const pb::Message& right) {
    return differencer_.Compare(left, right);
  }

 private:
  pb::util::DefaultFieldComparator comparator_;
  pb::util::MessageDifferencer differencer_;
};

}  // namespace dynmsg::bench
