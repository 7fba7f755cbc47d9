#include <utility>

#include <dynmsg/record_reader.hpp>

namespace dynmsg {

MessageRange RecordReader::messages(const MessageType& type, const DecodeOptions& options) & {
  return {this, type, options};
}

MessageRange RecordReader::messages(const MessageType& type, const DecodeOptions& options) && {
  MessageRange range(nullptr, type, options);
  range.owned_ = std::move(*this);
  return range;
}

MessageRange::MessageRange(RecordReader* reader, const MessageType& type,
                           const DecodeOptions& options)
    : reader_(reader), type_(type), message_(type), options_(options) {}

DynamicMessage* MessageRange::next_item() {
  // The loop may have assigned a message of another type.
  if (message_.type() != type_) message_ = DynamicMessage(type_);
  RecordReader& reader = owned_ ? *owned_ : *reader_;
  return reader.read(message_, options_).value() ? &message_ : nullptr;
}

}  // namespace dynmsg
