// The lifetime of a `DynamicMessage`.

#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/message/storage.hpp"
#include "runtime/message/tree.hpp"

namespace dynmsg {

using detail::Access;

namespace {

constexpr std::size_t first_room = 256;

/// What an owner without storage reads as.
detail::Target hollow(const detail::MessageDef* type) noexcept {
  return {type, const_cast<detail::Message*>(detail::default_message(*type)), nullptr};
}

}  // namespace

void Access::give_storage(MessageWrites& owner, std::size_t room) {
  const MessageTable& table = *owner.source_.type->table;
  owner.arena_ = Arena::create(table.size, room);
  owner.source_.data = start_message(owner.arena_->root(), table);
}

DynamicMessage::DynamicMessage(const detail::MessageDef* type, std::size_t room)
    : MessageWrites(hollow(type)) {
  Access::give_storage(*this, room);
  shard_ = type->schema->references.add_message();
}

DynamicMessage::DynamicMessage(const MessageType& type)
    : DynamicMessage(&Access::def(type), first_room) {}

DynamicMessage::DynamicMessage(MessageArg other)
    : DynamicMessage(Access::source(other).type, first_room) {
  detail::merge(Access::target(*this), Access::source(other));
}

DynamicMessage::DynamicMessage(const DynamicMessage& other) : DynamicMessage(MessageArg(other)) {}

DynamicMessage::DynamicMessage(DynamicMessage&& other) noexcept
    : MessageWrites(hollow(other.source_.type)),
      shard_(source_.type->schema->references.add_message()) {
  std::swap(source_, other.source_);
  std::swap(arena_, other.arena_);
}

DynamicMessage& DynamicMessage::operator=(DynamicMessage&& other) noexcept {
  if (this == &other) return *this;
  const detail::SchemaData* old_schema = source_.type->schema;
  if (arena_ != nullptr) detail::Arena::destroy(arena_);
  source_ = std::exchange(other.source_, hollow(other.source_.type));
  arena_ = std::exchange(other.arena_, nullptr);
  if (source_.type->schema != old_schema) {
    old_schema->release_message(
        std::exchange(shard_, source_.type->schema->references.add_message()));
  }
  return *this;
}

DynamicMessage& DynamicMessage::operator=(MessageArg other) {
  if (Access::source(other).data != source_.data || Access::source(other).type != source_.type) {
    *this = DynamicMessage(other);
  }
  return *this;
}

DynamicMessage& DynamicMessage::operator=(const DynamicMessage& other) {
  if (this != &other) *this = MessageArg(other);
  return *this;
}

DynamicMessage::~DynamicMessage() {
  if (arena_ != nullptr) detail::Arena::destroy(arena_);
  source_.type->schema->release_message(shard_);
}

std::size_t DynamicMessage::space_used() const noexcept {
  return arena_ != nullptr ? arena_->size() : 0;
}

MessageView DynamicMessage::view() const& noexcept { return Access::make<MessageView>(source_); }
MessageRef DynamicMessage::ref() & { return Access::make<MessageRef>(Access::target(*this)); }
MessageView MessageRef::view() const noexcept { return Access::make<MessageView>(source_); }

}  // namespace dynmsg
