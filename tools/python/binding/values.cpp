#include "values.hpp"

#include <charconv>
#include <cmath>
#include <span>
#include <string>

#include <dynmsg/format.hpp>

#include "arguments.hpp"

namespace dynmsg::python {
namespace {

/// Turns a tree that is too deep for the stack into a `RecursionError`.
class Descent {
 public:
  Descent() {
    if (Py_EnterRecursiveCall(" in a message") != 0) nb::raise_python_error();
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { Py_LeaveRecursiveCall(); }
};

[[noreturn]] void refuse(nb::handle object, const std::string& wanted) {
  throw Exception(
      {ErrorCode::type_mismatch, "expected " + wanted + ", not " + Py_TYPE(object.ptr())->tp_name});
}

std::string name_of(Field field) {
  return field.is_extension() ? "(" + std::string(field.full_name()) + ")"
                              : std::string(field.name());
}

/// Does the action, and puts `step()` before the path of its error.
template <class Step, class Action>
void below(const Step& step, const Action& action) {
  try {
    action();
  } catch (const Exception& exception) {
    Place place = exception.error().place();
    place.path = step() + (place.path.empty() ? "" : ".") + place.path;
    throw Exception(exception.error().with_place(std::move(place)));
  }
}

bool is_mapping(nb::handle object) {
  return PyDict_Check(object.ptr()) != 0 ||
         (!nb::isinstance<Message>(object) && nb::hasattr(object, "keys"));
}

/// Whether it gives the fields of a message by name. A `_pb2` Struct is a mapping of other things.
bool has_fields_for(Field field, nb::handle object) {
  if (field.kind() != FieldKind::message || !is_mapping(object)) return false;
  return PyDict_Check(object.ptr()) != 0 || !is_generated_message(object) ||
         field.message_type().full_name() != "google.protobuf.Struct";
}

/// Text and bytes can be iterated too, but not to the effect that anyone means.
bool is_sequence(nb::handle object) {
  return !PyUnicode_Check(object.ptr()) && !PyBytes_Check(object.ptr()) &&
         !PyByteArray_Check(object.ptr()) && !is_mapping(object) &&
         nb::isinstance<nb::iterable>(object);
}

/// Calls `visit(key, value)` on a copy, which Python code cannot change meanwhile.
template <class Visit>
void for_each_item(nb::handle mapping, const Visit& visit) {
  if (!is_mapping(mapping)) refuse(mapping, "a mapping");
  const auto copy = nb::borrow<nb::dict>(nb::handle(&PyDict_Type)(mapping));
  for (const auto [key, value] : copy) visit(key, value);
}

void fill(MessageRef message, nb::handle fields);

/// Stores one value with `set`, or fills the message that `open` gives from a mapping.
template <class Step, class Open, class Set>
void store(Field field, nb::handle object, const Step& step, const Open& open, const Set& set) {
  if (has_fields_for(field, object)) {
    return below(step, [&] { fill(open(), object); });
  }
  std::optional<Argument> argument;
  below(step, [&] { argument.emplace(object, field); });
  set(argument->value());
}

/// With one copy, if the object is an array of the very type that the list stores.
bool append_array(const ListRef& list, nb::handle object) {
  Py_buffer array{};
  if (PyObject_CheckBuffer(object.ptr()) == 0) return false;
  if (PyObject_GetBuffer(object.ptr(), &array, PyBUF_ND | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&array, PyBuffer_Release);
  return visit_number_type(list.field(), [&]<class T>(T, std::string_view format) {
    const bool fits = array.ndim == 1 && array.format == format && format != "?" &&
                      reinterpret_cast<std::uintptr_t>(array.buf) % alignof(T) == 0;
    if (fits) list.append(std::span(static_cast<const T*>(array.buf), array.len / sizeof(T)));
    return fits;
  });
}

void fill_list(const ListRef& list, nb::handle elements) {
  const Field field = list.field();
  if (append_array(list, elements)) return;
  if (!is_sequence(elements)) {
    below([&] { return name_of(field); }, [&] { refuse(elements, "a list"); });
  }
  for (const nb::handle element : elements) {
    const std::size_t index = list.size();
    store(
        field, element, [&] { return name_of(field) + "[" + std::to_string(index) + "]"; },
        [&] { return list.add_message(); }, [&](Value value) { list.add(value); });
  }
}

/// Arrow's libraries give an entry of a map as a pair, or as a dict of `key` and `value`.
std::pair<nb::object, nb::object> parts_of(nb::handle entry) {
  if (nb::isinstance<nb::dict>(entry)) {
    const auto parts = nb::borrow<nb::dict>(entry);
    if (parts.size() == 2 && parts.contains("key") && parts.contains("value")) {
      return {parts["key"], parts["value"]};
    }
  } else if ((nb::isinstance<nb::tuple>(entry) || nb::isinstance<nb::list>(entry)) &&
             nb::len(entry) == 2) {
    return {entry[0], entry[1]};
  }
  refuse(entry, "a mapping, or pairs of key and value");
}

void fill_map(const MapRef& map, nb::handle entries) {
  const Field field = map.field();
  const auto add = [&](nb::handle given_key, nb::handle object) {
    const Argument key(given_key, field.map_key());
    // Also refuses a key of the wrong type. Of two pairs with one key the last counts.
    if (map.contains(key.value())) map.erase(key.value());
    store(
        field.map_value(), object,
        [&] { return name_of(field) + "[" + to_string(key.value()) + "]"; },
        [&] { return map.mutable_message(key.value()); },
        [&](Value value) { map.set(key.value(), value); });
  };
  if (is_mapping(entries)) return for_each_item(entries, add);
  const auto step = [&] { return name_of(field); };
  if (!is_sequence(entries)) below(step, [&] { refuse(entries, "a mapping"); });
  for (const nb::handle entry : entries) {
    std::pair<nb::object, nb::object> parts;
    below(step, [&] { parts = parts_of(entry); });
    add(parts.first, parts.second);
  }
}

void fill_field(MessageRef message, Field field, nb::handle object) {
  if (field.is_list()) return fill_list(message.mutable_list(field), object);
  if (field.is_map()) return fill_map(message.mutable_map(field), object);
  store(
      field, object, [&] { return name_of(field); }, [&] { return message.mutable_message(field); },
      [&](Value value) { message.set(field, value); });
}

void fill(MessageRef message, nb::handle fields) {
  const Descent descent;
  const MessageType type = message.type();
  for_each_item(fields, [&](nb::handle name, nb::handle object) {
    if (PyUnicode_Check(name.ptr()) == 0) refuse(name, "a field's name");
    const Field field = type.field(Bytes(name).view());
    if (object.is_none()) return;
    if (const auto rival = field.oneof() ? message.which(*field.oneof()) : std::nullopt) {
      throw Exception({ErrorCode::invalid_argument,
                       "only one field of a oneof can be set, and " + name_of(*rival) + " is",
                       {.path = name_of(field)}});
    }
    fill_field(message, field, object);
  });
}

Value integer_of(nb::handle object) {
  const nb::object number = checked(PyNumber_Index(object.ptr()));
  int overflow = 0;
  const long long low = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) return low;
  const unsigned long long high = PyLong_AsUnsignedLongLong(number.ptr());
  if (PyErr_Occurred() == nullptr) return high;
  PyErr_Clear();
  throw Exception({ErrorCode::out_of_range, "the number does not fit 64 bits"});
}

/// Arrow gives a wide `uint64` as a `Decimal`, whose digits a float would lose.
std::optional<Value> whole_decimal(nb::handle object, Field field) {
  if (std::string_view(Py_TYPE(object.ptr())->tp_name) != "decimal.Decimal" ||
      field.kind() == FieldKind::float32 || field.kind() == FieldKind::float64) {
    return std::nullopt;
  }
  if (!(std::abs(nb::cast<double>(nb::float_(object))) < 1e20)) return std::nullopt;
  const nb::int_ whole(object);
  if (whole.equal(object)) return integer_of(whole);
  throw Exception({ErrorCode::type_mismatch, "the Decimal is no whole number"});
}

/// Arrow gives the number of an enum value that has no name as digits.
std::optional<Value> number_in(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The message of that type that the object stands for, if it is of a sort that can.
std::optional<DynamicMessage> converted(nb::handle object, const MessageType& type) {
  // Arrow gives a type inside itself, and one without fields, serialized.
  if (nb::isinstance<nb::bytes>(object)) {
    return type.parse(Bytes(object).view(), {.allow_partial = true}).value();
  }
  if (is_generated_message(object)) return DynamicMessage(message_from(object, &type).node->view());
  if (type.full_name() != "google.protobuf.Timestamp" &&
      type.full_name() != "google.protobuf.Duration") {
    return std::nullopt;
  }
  const nb::object fields =
      convert("dynmsg.times", "time_fields", object, escaped_text(type.name()));
  return fields.is_none() ? std::nullopt : std::optional(from_dict(type, fields));
}

nb::object text_of(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr);
  if (decoded != nullptr || PyErr_ExceptionMatches(PyExc_UnicodeDecodeError) == 0) {
    return checked(decoded);
  }
  PyErr_Clear();
  return to_bytes(text);
}

nb::object name_or_number(Value enumerator) {
  try {
    return text_of(enumerator.as<EnumValue>().name());
  } catch (const Exception&) {
    return nb::int_(enumerator.as<std::int32_t>());
  }
}

}  // namespace

Bytes::Bytes(nb::handle object) {
  if (PyUnicode_Check(object.ptr()) != 0) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
    if (text == nullptr) nb::raise_python_error();
    view_ = {text, static_cast<std::size_t>(size)};
    return;
  }
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_SIMPLE) != 0) nb::raise_python_error();
  view_ = {static_cast<const char*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
}

Argument::Argument(nb::handle object, Field field, For use) {
  if (use == For::whole_field && (field.is_list() || field.is_map())) {
    fill_field(built_.emplace(field.containing_type()), field, object);
    value_ = built_->get(field);
    return;
  }
  const Field single = field.is_map() ? field.map_value() : field;
  below([&] { return name_of(field); }, [&] { take_as(object, single); });
}

void Argument::take_as(nb::handle object, Field field) {
  if (field.kind() == FieldKind::message && !nb::isinstance<Message>(object)) {
    const MessageType type = field.message_type();
    built_ = has_fields_for(field, object) ? from_dict(type, object) : converted(object, type);
    if (built_) value_ = *built_;
  } else if (field.kind() == FieldKind::enumeration && nb::isinstance<nb::str>(object)) {
    value_ = number_in(Bytes(object).view());
  } else {
    value_ = whole_decimal(object, field);
  }
  if (!value_) take(object);
}

void Argument::take(nb::handle object) {
  PyObject* const raw = object.ptr();
  const std::string_view type_name = Py_TYPE(raw)->tp_name;
  if (PyBool_Check(raw) || type_name.starts_with("numpy.bool")) {
    value_ = PyObject_IsTrue(raw) == 1;
  } else if (PyUnicode_Check(raw) || PyBytes_Check(raw) || PyByteArray_Check(raw) ||
             PyMemoryView_Check(raw)) {
    value_ = bytes_.emplace(object).view();
  } else if (nb::isinstance<Message>(object)) {
    value_ = built_.emplace(nb::cast<Message&>(object).node->view());
  } else if (PyIndex_Check(raw) != 0) {
    value_ = integer_of(object);
  } else if (PyNumber_Check(raw) != 0) {
    value_ = PyFloat_AS_DOUBLE(checked(PyNumber_Float(raw)).ptr());
  } else if (is_generated_message(object)) {
    value_ = built_.emplace(message_from(object).node->view());
  } else {
    refuse(object, "a number, a bool, text or a message");
  }
}

DynamicMessage from_dict(const MessageType& type, nb::handle fields) {
  DynamicMessage message(type);
  fill(message, fields);
  return message;
}

nb::object to_python(Value value, Messages messages) {
  switch (value.kind()) {
    case ValueKind::boolean: return nb::bool_(value.as<bool>());
    case ValueKind::signed_integer: return nb::int_(value.as<std::int64_t>());
    case ValueKind::unsigned_integer: return nb::int_(value.as<std::uint64_t>());
    case ValueKind::float32:
    case ValueKind::float64: return nb::float_(value.as<double>());
    case ValueKind::string: return text_of(value.as<std::string_view>());
    case ValueKind::bytes: return to_bytes(value.as<std::string_view>());
    case ValueKind::enumeration: return name_or_number(value);
    case ValueKind::list: {
      nb::list list;
      for (const Value element : value.as<ListView>()) list.append(to_python(element, messages));
      return list;
    }
    case ValueKind::map: {
      nb::dict map;
      for (const auto [key, item] : value.as<MapView>()) {
        map[to_python(key)] = to_python(item, messages);
      }
      return map;
    }
    case ValueKind::message: break;
  }
  const auto message = value.as<MessageView>();
  if (messages == Messages::as_messages) return nb::cast(Message(DynamicMessage(message)));
  const Descent descent;
  nb::dict fields;
  for (const auto [field, item] : message.fields()) {
    fields[text_of(name_of(field))] = to_python(item, messages);
  }
  return fields;
}

}  // namespace dynmsg::python
