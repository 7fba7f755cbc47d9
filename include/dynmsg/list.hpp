#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/iterator.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/value.hpp>

namespace dynmsg {

/// Reads a repeated field, and sees later edits to it. It is valid as long as a view of its
/// message is. Iterators, spans and strings end on any edit of the list; a view of an element
/// message ends when that element is replaced or removed.
class DYNMSG_API ListView {
 public:
  using iterator = detail::PositionIterator<ListView, Value>;

  [[nodiscard]] Field field() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept {
    return detail::layout_of(field_).cell_in(data_).size;
  }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// These three throw if `index` is past the end; the last also as `Value::as` does.
  [[nodiscard]] Value operator[](std::size_t index) const { return get(index); }
  [[nodiscard]] Value get(std::size_t index) const {
    if (index >= size()) raise_past_end(field_, index, size());
    return at_position(index);
  }
  template <class T>
  [[nodiscard]] T get(std::size_t index) const {
    return get(index).as<T>();
  }

  /// A copy of the elements, which outlives the message if `T` is a number or `std::string`.
  /// Throws as `Value::as` does.
  template <class T>
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> elements;
    elements.reserve(size());
    for (std::size_t index = 0; index < size(); ++index) elements.push_back(get<T>(index));
    return elements;
  }

  /// The numbers in place. Throws unless `T` is the type that they are stored as: `bool`, `float`,
  /// `double`, or the integer of the field's width and sign (`std::int32_t` for enums).
  template <class T>
  [[nodiscard]] std::span<const T> span() const {
    return {static_cast<const T*>(numbers(Value(T{}).kind(), sizeof(T))), size()};
  }

  [[nodiscard]] iterator begin() const noexcept { return {*this, 0}; }
  [[nodiscard]] iterator end() const noexcept { return {*this, size()}; }

 protected:
  ListView() = default;
  ListView(const detail::FieldDef* field, const detail::Message* data) noexcept
      : field_(field), data_(data) {}

  [[noreturn]] static void raise_past_end(const detail::FieldDef* field, std::size_t index,
                                          std::size_t size);

  const detail::FieldDef* field_ = nullptr;
  const detail::Message* data_ = nullptr;

 private:
  [[nodiscard]] const void* numbers(ValueKind kind, std::size_t width) const;
  [[nodiscard]] Value at_position(std::size_t position) const noexcept {
    const detail::FieldLayout& field = detail::layout_of(field_);
    return {field.element_kind, field.element_of(field.stored_in(data_), position),
            field.element_def};
  }
  [[nodiscard]] static std::size_t next_position(std::size_t position) { return position + 1; }

  friend iterator;
  friend Value;
  friend detail::MessageReads;
  friend detail::Access;
};

/// Edits a repeated field. Values are copied, and may point into the list itself. An edit throws,
/// and changes nothing, on an index past the end or a value that the field cannot hold.
class DYNMSG_API ListRef : public ListView {
 public:
  void add(Value value) const;
  void set(std::size_t index, Value value) const;
  /// `index` may be `size()`.
  void insert(std::size_t index, Value value) const;
  /// As `add` and `set`, but they return the error.
  [[nodiscard]] Result<void> try_add(Value value) const;
  [[nodiscard]] Result<void> try_set(std::size_t index, Value value) const;

  /// Adds many numbers with one copy. `T` is as for `span`.
  template <class T, std::size_t Extent>
  void append(std::span<T, Extent> values) const {
    append_numbers(Value(std::remove_const_t<T>{}).kind(), sizeof(T), values.data(), values.size());
  }

  /// Adds an empty message. The result, like that of `mutable_message`, survives the list's growth.
  MessageRef add_message() const;
  [[nodiscard]] MessageRef mutable_message(std::size_t index) const;

  /// Removes `count` elements from `index` on, and keeps the order of the rest.
  void erase(std::size_t index, std::size_t count = 1) const;
  void swap_elements(std::size_t first, std::size_t second) const;
  void clear() const;

 private:
  ListRef(const detail::FieldDef* field, detail::Target target) noexcept
      : ListView(field, target.data), target_(target) {}
  void append_numbers(ValueKind kind, std::size_t width, const void* data, std::size_t count) const;

  detail::Target target_;

  friend detail::Access;
};

}  // namespace dynmsg
