#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/message.h>
#include <google/protobuf/message_lite.h>

#include <dynmsg/error.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/types.hpp>

// The bridge to a program's own protobuf, 3.21 or later. It is compiled with that protobuf, and
// only wire bytes cross to the library, which links none. Nothing that is returned points into
// protobuf's objects. Any thread may call these, as long as none changes a message that is read.

namespace dynmsg {

/// The types of these files and of all that they import. Extensions from other files stay unknown
/// fields. A null file, as a failed look-up in a pool gives, is `ErrorCode::invalid_argument`.
[[nodiscard]] inline Result<Schema> schema_of(
    const std::vector<const google::protobuf::FileDescriptor*>& files) {
  google::protobuf::FileDescriptorSet set;
  std::unordered_set<const google::protobuf::FileDescriptor*> seen;
  std::vector<const google::protobuf::FileDescriptor*> pending = files;
  while (!pending.empty()) {
    const google::protobuf::FileDescriptor* file = pending.back();
    pending.pop_back();
    if (file == nullptr) return Error(ErrorCode::invalid_argument, "a file descriptor is null");
    if (!seen.insert(file).second) continue;
    google::protobuf::FileDescriptorProto* copy = set.add_file();
    file->CopyTo(copy);
    file->CopySourceCodeInfoTo(copy);
    for (int at = 0; at < file->dependency_count(); ++at) pending.push_back(file->dependency(at));
  }
  return Schema::from_bytes(set.SerializePartialAsString());
}

/// The same for one file.
[[nodiscard]] inline Result<Schema> schema_of(const google::protobuf::FileDescriptor* file) {
  return schema_of(std::vector{file});
}

/// The type, in the `schema_of` its file. Each call loads that anew, so keep the result.
[[nodiscard]] inline Result<MessageType> type_of(const google::protobuf::Descriptor* descriptor) {
  if (descriptor == nullptr) return Error(ErrorCode::invalid_argument, "the descriptor is null");
  const Result<Schema> schema = schema_of(descriptor->file());
  if (!schema) return schema.error();
  return schema->message(std::string(descriptor->full_name()).insert(0, 1, '.'));
}

namespace detail {

[[nodiscard]] inline Result<void> check_generated_name(const google::protobuf::MessageLite& message,
                                                       const MessageType& type) {
  const auto name = message.GetTypeName();  // A string or a view, by protobuf's version.
  const std::string_view generated(name.data(), name.size());
  if (generated == type.full_name()) return {};
  return Error(ErrorCode::type_mismatch,
               fmt::format("the generated message is a {}, not a {}", generated, type.full_name()));
}

}  // namespace detail

/// A copy of the message as `type`, which must have the same full name but may be another version.
/// Fails where `type.parse` would. `options.borrow` has no effect. The lite runtime is enough.
[[nodiscard]] inline Result<DynamicMessage> from_generated(
    const google::protobuf::MessageLite& message, const MessageType& type,
    ParseOptions options = {}) {
  if (Result<void> named = detail::check_generated_name(message, type); !named) {
    return named.error();
  }
  std::string bytes;
  if (!message.SerializePartialToString(&bytes)) {
    return Error(ErrorCode::limit_exceeded, "the generated message is too large to serialize");
  }
  options.borrow = false;
  return type.parse(bytes, options);
}

/// The same with the `type_of` its descriptor, which costs far more than the copy.
[[nodiscard]] inline Result<DynamicMessage> from_generated(
    const google::protobuf::Message& message) {
  const Result<MessageType> type = type_of(message.GetDescriptor());
  if (!type) return type.error();
  return from_generated(message, *type);
}

/// Replaces the content of `message` by that of `source`, whose type must have the same full name.
/// Fails where `source.serialize` would, which leaves `message` as it was, or where protobuf
/// refuses the bytes, which leaves it empty. The lite runtime is enough.
[[nodiscard]] inline Result<void> to_generated(MessageArg source,
                                               google::protobuf::MessageLite& message,
                                               const SerializeOptions& options = {}) {
  const MessageType type = source.type();
  if (Result<void> named = detail::check_generated_name(message, type); !named) return named;
  const Result<std::string> bytes = source.serialize(options);
  if (!bytes) return bytes.error();
  if (!message.ParsePartialFromString(*bytes)) {
    message.Clear();
    return Error(ErrorCode::malformed,
                 fmt::format("the generated {} refuses the message", type.full_name()), {},
                 "it may define a field differently, or the nesting may pass protobuf's limit");
  }
  if (options.allow_partial || message.IsInitialized()) return {};
  const std::string missing = message.InitializationErrorString();
  message.Clear();
  return Error(
      ErrorCode::missing_required,
      fmt::format("the generated {} lacks required fields: {}", type.full_name(), missing));
}

}  // namespace dynmsg
