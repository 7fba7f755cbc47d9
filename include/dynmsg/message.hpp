#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/vocabulary.hpp>

namespace dynmsg {

/// Reads a message that something else owns. It survives edits to the message's siblings, growth
/// of its container and a move of its owner. It ends when the message or an ancestor is removed
/// from its parent or replaced, or when an ancestor is cleared or parsed again.
class MessageView : public detail::MessageReads {
 protected:
  using MessageReads::MessageReads;
  friend Value;
  friend detail::Access;
};

/// Reads and edits a message that something else owns. It lives as a `MessageView` does.
/// Assigning to it makes it refer to another message; `copy_from` changes the content.
class DYNMSG_API MessageRef : public detail::MessageWrites {
 public:
  [[nodiscard]] MessageView view() const noexcept;
  operator MessageView() const noexcept { return view(); }

 private:
  using MessageWrites::MessageWrites;
  friend detail::Access;
};

/// A parameter that takes any message: a view, a ref, or an owner, even a temporary one.
class MessageArg : public MessageView {
 public:
  MessageArg(const detail::MessageReads& message) noexcept : MessageView(message.source_) {}
};

/// Owns a message tree and keeps its schema alive. A copy is deep. A move is cheap, keeps views
/// valid, and leaves an empty message of the same type behind.
class DYNMSG_API DynamicMessage : public detail::MessageWrites {
 public:
  /// A message with nothing set.
  explicit DynamicMessage(const MessageType& type);
  /// A deep copy.
  explicit DynamicMessage(MessageArg other);
  DynamicMessage(const DynamicMessage& other);
  DynamicMessage(DynamicMessage&& other) noexcept;
  /// Assignment takes over the other's type too, and ends all views of this message.
  DynamicMessage& operator=(const DynamicMessage& other);
  DynamicMessage& operator=(DynamicMessage&& other) noexcept;
  DynamicMessage& operator=(MessageArg other);
  ~DynamicMessage();

  /// Replaces the content by what `bytes` hold in wire format, reusing the memory.
  /// A failure leaves the message empty and usable.
  [[nodiscard]] Result<void> parse(std::string_view bytes, const ParseOptions& options = {});
  template <detail::TemporaryString String>
  [[nodiscard]] Result<void> parse(String&& bytes, const ParseOptions& options)
      DYNMSG_WARN_OF_BORROWING(options) {
    return parse(std::string_view(bytes), detail::without_borrowing(options));
  }
  /// The bytes of memory that the message holds, spare room included.
  [[nodiscard]] std::size_t space_used() const noexcept;

  [[nodiscard]] MessageView view() const& noexcept DYNMSG_LIFETIME_BOUND;
  [[nodiscard]] MessageRef ref() & DYNMSG_LIFETIME_BOUND;
  operator MessageView() const& noexcept DYNMSG_LIFETIME_BOUND { return view(); }
  operator MessageRef() & DYNMSG_LIFETIME_BOUND { return ref(); }

  // The shared verbs that give views, restated so that they do not compile on a temporary. A
  // `Value`, a `std::string_view`, or a view taken through the `->` of a temporary `Result`, ends
  // with the statement, and clang warns if one is kept.
  [[nodiscard]] Value get(const FieldArg& field) const DYNMSG_LIFETIME_BOUND {
    return MessageReads::get(field);
  }
  template <class T, std::enable_if_t<!detail::points_into_message<T>, int> = 0>
  [[nodiscard]] T get(const FieldArg& field) const& {
    return MessageReads::get<T>(field);
  }
  template <class T, std::enable_if_t<detail::points_into_message<T>, int> = 0>
  [[nodiscard]] T get(const FieldArg& field) const& DYNMSG_LIFETIME_BOUND {
    return MessageReads::get<T>(field);
  }
  template <class T = Value>
  [[nodiscard]] Result<T> try_get(const FieldArg& field) const& {
    return MessageReads::try_get<T>(field);
  }
  [[nodiscard]] ListView list(const FieldArg& field) const& DYNMSG_LIFETIME_BOUND {
    return MessageReads::list(field);
  }
  [[nodiscard]] MapView map(const FieldArg& field) const& DYNMSG_LIFETIME_BOUND {
    return MessageReads::map(field);
  }
  [[nodiscard]] SetFields fields() const& noexcept DYNMSG_LIFETIME_BOUND {
    return MessageReads::fields();
  }
  [[nodiscard]] std::vector<UnknownField> unknown_fields() const& DYNMSG_LIFETIME_BOUND {
    return MessageReads::unknown_fields();
  }
  MessageRef mutable_message(const FieldArg& field) & DYNMSG_LIFETIME_BOUND {
    return MessageWrites::mutable_message(field);
  }
  [[nodiscard]] ListRef mutable_list(const FieldArg& field) & DYNMSG_LIFETIME_BOUND {
    return MessageWrites::mutable_list(field);
  }
  [[nodiscard]] MapRef mutable_map(const FieldArg& field) & DYNMSG_LIFETIME_BOUND {
    return MessageWrites::mutable_map(field);
  }

  void view() const&& = delete;
  operator MessageView() const&& = delete;
  template <class T, class = std::enable_if_t<detail::is_view<T>>>
  void get(const FieldArg&) const&& = delete;
  template <class T = Value, class = std::enable_if_t<detail::points_into_message<T>>>
  void try_get(const FieldArg&) const&& = delete;
  void list(const FieldArg&) const&& = delete;
  void map(const FieldArg&) const&& = delete;
  void fields() const&& = delete;
  void unknown_fields() const&& = delete;

 private:
  DynamicMessage(const detail::MessageDef* type, std::size_t room);

  std::uint8_t shard_ = 0;  // Where the schema counts this message.

  friend detail::Access;
};

namespace detail {
/// Any two of owner, view and ref compare as `equals` does.
[[nodiscard]] inline bool operator==(const MessageReads& left, const MessageReads& right) {
  return left.equals(right);
}
}  // namespace detail

}  // namespace dynmsg

template <>
struct std::hash<dynmsg::MessageView> {
  std::size_t operator()(dynmsg::MessageArg message) const { return message.hash(); }
};
template <>
struct std::hash<dynmsg::MessageRef> : std::hash<dynmsg::MessageView> {};
template <>
struct std::hash<dynmsg::DynamicMessage> : std::hash<dynmsg::MessageView> {};
