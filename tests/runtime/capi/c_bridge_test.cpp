// The C interface from C++: the bridge, null arguments and allocation failure. This program
// replaces `operator new`, so nothing else belongs in it.

#include <cstdlib>
#include <new>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include <dynmsg/diff.h>
#include <dynmsg/path.h>
#include <dynmsg/stream.h>
#include <dynmsg/builder.hpp>
#include <dynmsg/c_bridge.hpp>
#include <dynmsg/text.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace {

// Once this has counted down to zero, allocations fail. Negative means no limit.
long allocations_left = -1;
long blocks_in_use = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
  if (allocations_left == 0) return nullptr;
  if (allocations_left > 0) --allocations_left;
  ++blocks_in_use;
  return std::malloc(size);
}
void* operator new(std::size_t size) {
  void* block = operator new(size, std::nothrow);
  return block != nullptr ? block : throw std::bad_alloc();
}
void operator delete(void* block) noexcept {
  if (block != nullptr) --blocks_in_use;
  std::free(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace dynmsg::test {
namespace {

Schema orders() { return Schema::load(source_path("tests/runtime/capi/orders.proto")).value(); }

const dynmsg_field* field_of(const dynmsg_type* type, const char* name) {
  const dynmsg_field* field = nullptr;
  take_from_c(dynmsg_type_field(type, name, &field)).value();
  return field;
}

int code_of(dynmsg_error* error) {
  const int code = dynmsg_error_code(error);
  dynmsg_error_free(error);
  return code;
}

/// Calls the function once for each pointer, view, ref or value, with that one zeroed.
template <class... Parameters>
void check_nulls(dynmsg_error* (*function)(Parameters...),
                 std::type_identity_t<Parameters>... arguments) {
  std::tuple<Parameters...> given(arguments...);
  int position = 0;
  const auto check = [&]<class T>(T& argument) {
    CAPTURE(++position);
    if constexpr (!std::is_integral_v<T>) {
      const T kept = std::exchange(argument, T{});
      const Result<void> result = take_from_c(std::apply(function, given));
      CHECK(result.error().code() == ErrorCode::invalid_argument);
      CHECK(result.error().message().ends_with(" is null"));
      argument = kept;
    }
  };
  std::apply([&](auto&... each) { (check(each), ...); }, given);
}

/// Lets the first, second, third... allocation of `call` and all after it fail, until it succeeds.
template <class Call>
void check_without_memory(Call call) {
  for (long allowed = 0;; ++allowed) {
    allocations_left = allowed;
    const int code = code_of(call());
    allocations_left = -1;
    CAPTURE(allowed);
    if (code == DYNMSG_OUT_OF_MEMORY) continue;
    CHECK(code == DYNMSG_OK);
    CHECK(allowed > 0);
    return;
  }
}

}  // namespace

TEST_CASE("C edits a lent message in place") {
  DynamicMessage order(orders().message("Order").value());
  const dynmsg_field* name = field_of(lend_to_c(order.type()), "name");
  const dynmsg_ref gift = lend_to_c(order.mutable_message("gift"));
  take_from_c(dynmsg_set(gift, name, dynmsg_string("tea"))).value();
  CHECK(order.get<MessageView>("gift").get<std::string_view>("name") == "tea");

  borrow_from_c(gift).set("name", "rum");
  dynmsg_value value;
  take_from_c(dynmsg_get(gift.view, name, &value)).value();
  CHECK(std::string_view(value.as.text.data, value.as.text.size) == "rum");
  CHECK(borrow_from_c(lend_to_c(order.view())) == order);
}

TEST_CASE("a message changes owners without a copy, and takes its schema along") {
  DynamicMessage order(orders().message("Order").value());
  MessageRef gift = order.mutable_message("gift");
  dynmsg_message* handle = give_to_c(std::move(order));
  gift.set("item_count", 1);
  const DynamicMessage back = take_from_c(handle);
  gift.set("paid", true);
  CHECK(to_hex(back.serialize().value()) == "4a0410022001");
}

TEST_CASE("a message that was moved from can be edited in C") {
  DynamicMessage order(orders().message("Order").value());
  const DynamicMessage other(std::move(order));
  dynmsg_message* handle = give_to_c(std::move(order));  // NOLINT(bugprone-use-after-move)
  const dynmsg_field* paid = field_of(lend_to_c(other.type()), "paid");
  take_from_c(dynmsg_set(dynmsg_message_ref(handle), paid, dynmsg_bool(true))).value();
  CHECK(take_from_c(handle).has("paid"));
  CHECK_FALSE(other.has("paid"));
}

TEST_CASE("a schema is freed with its last holder, be that in C or in C++") {
  static_cast<void>(orders());  // protobuf keeps some memory from its first use.
  const long before = blocks_in_use;
  dynmsg_schema* held = dynmsg_schema_retain(lend_to_c(orders()));
  bool found = false;
  {
    const Schema back = borrow_from_c(held);
    dynmsg_schema_release(held);
    found = borrow_from_c(lend_to_c(back.message("Order").value())).full_name() == "shop.Order";
  }
  const long after = blocks_in_use;
  CHECK(found);
  CHECK(after == before);
}

TEST_CASE("an error crosses both ways with its code, place and hint") {
  dynmsg_error* handle = give_to_c(Error(ErrorCode::truncated, "cut", {.offset = 3}, "retry"));
  CHECK(dynmsg_error_code(handle) == DYNMSG_TRUNCATED);
  CHECK(std::string_view(dynmsg_error_text(handle)) == "byte 3: cut\n  hint: retry");
  CHECK(take_from_c(handle).error().place().offset == 3U);

  const Error own = take_from_c(dynmsg_error_new(DYNMSG_UNSUPPORTED, "no")).error();
  CHECK(own.code() == ErrorCode::unsupported);
  CHECK(own.message() == "no");
  CHECK(code_of(dynmsg_error_new(DYNMSG_OK, "fine")) == DYNMSG_INVALID_ARGUMENT);
  CHECK(code_of(dynmsg_error_new(257, "")) == DYNMSG_INVALID_ARGUMENT);
  CHECK_THROWS_AS(take_from_c(dynmsg_error_new(DYNMSG_OUT_OF_MEMORY, "")), std::bad_alloc);
}

TEST_CASE("C and C++ number their error codes alike") {
  using enum ErrorCode;
  for (const auto& [code, c_code] : {std::pair{malformed, DYNMSG_MALFORMED},
                                     {truncated, DYNMSG_TRUNCATED},
                                     {invalid_utf8, DYNMSG_INVALID_UTF8},
                                     {missing_required, DYNMSG_MISSING_REQUIRED},
                                     {limit_exceeded, DYNMSG_LIMIT_EXCEEDED},
                                     {invalid_schema, DYNMSG_INVALID_SCHEMA},
                                     {not_found, DYNMSG_NOT_FOUND},
                                     {ambiguous, DYNMSG_AMBIGUOUS},
                                     {type_mismatch, DYNMSG_TYPE_MISMATCH},
                                     {out_of_range, DYNMSG_OUT_OF_RANGE},
                                     {invalid_argument, DYNMSG_INVALID_ARGUMENT},
                                     {unsupported, DYNMSG_UNSUPPORTED},
                                     {io, DYNMSG_IO}}) {
    CHECK(code_of(give_to_c(Error(code, ""))) == c_code);
  }
}

TEST_CASE("any exception can be returned to C") {
  const auto returned = [](const auto& exception) {
    try {
      throw exception;
    } catch (...) {
      return give_exception_to_c();
    }
  };
  CHECK(code_of(returned(Exception({ErrorCode::io, ""}))) == DYNMSG_IO);
  CHECK(code_of(returned(std::bad_alloc())) == DYNMSG_OUT_OF_MEMORY);
  CHECK(code_of(returned(7)) == DYNMSG_INVALID_ARGUMENT);
  CHECK(take_from_c(returned(std::runtime_error("odd"))).error().message() == "odd");
  CHECK(code_of(give_exception_to_c()) == DYNMSG_INVALID_ARGUMENT);
}

TEST_CASE("each null argument is an error") {
  DynamicMessage order(orders().message("Order").value());
  const dynmsg_schema* schema = lend_to_c(order.type().schema());
  const dynmsg_type* type = lend_to_c(order.type());
  const dynmsg_ref ref = lend_to_c(order.ref());
  const dynmsg_view view = ref.view;
  const dynmsg_field* single = field_of(type, "gift");
  const dynmsg_field* list = field_of(type, "parts");
  const dynmsg_field* map = field_of(type, "shelves");
  const dynmsg_value key = dynmsg_int(1);
  const dynmsg_value value = dynmsg_submessage(view);
  struct {
    dynmsg_schema* schema;
    const dynmsg_type* type;
    const dynmsg_field* field;
    dynmsg_message* message;
    dynmsg_buffer buffer;
    dynmsg_type_info type_info;
    dynmsg_field_info field_info;
    dynmsg_value key, value;
    dynmsg_ref ref;
    const char* name;
    std::size_t size;
    std::uint8_t bytes[16];
    bool truth;
  } out{};

  check_nulls(dynmsg_schema_load, "orders.proto", &out.schema);
  check_nulls(
      +[](const void* data, dynmsg_schema** result) {
        return dynmsg_schema_from_bytes(nullptr, data, 1, result);
      },
      "x", &out.schema);
  check_nulls(dynmsg_schema_bundled, &out.schema);
  check_nulls(dynmsg_schema_to_bytes, schema, &out.buffer);
  check_nulls(dynmsg_schema_type, schema, "Order", &out.type);
  check_nulls(dynmsg_schema_next_type, schema, &out.size, &out.type);
  check_nulls(dynmsg_type_describe, type, &out.type_info);
  check_nulls(dynmsg_field_describe, single, &out.field_info);
  check_nulls(dynmsg_type_field, type, "name", &out.field);
  check_nulls(dynmsg_type_field_at, type, 0, &out.field);
  check_nulls(dynmsg_enum_name, field_of(type, "state"), 1, &out.name);
  check_nulls(dynmsg_error_new, DYNMSG_IO, "text");
  check_nulls(dynmsg_message_new, type, &out.message);
  check_nulls(dynmsg_message_copy, view, &out.message);
  check_nulls(dynmsg_parse, type, "\x20\x01", 2, 0, &out.message);
  check_nulls(dynmsg_serialize, view, 0, &out.buffer);
  check_nulls(dynmsg_from_json, type, "{}", 2, 0, &out.message);
  check_nulls(dynmsg_to_json, view, 0, &out.buffer);
  check_nulls(dynmsg_convert, view, type, 0, &out.message);
  check_nulls(dynmsg_equal, view, view, 0, &out.truth);
  check_nulls(dynmsg_hash, view, 0, &out.size);
  check_nulls(dynmsg_fingerprint, view, 0, out.bytes);
  check_nulls(dynmsg_type_of, view, &out.type);
  check_nulls(dynmsg_has, view, single, &out.truth);
  check_nulls(dynmsg_get, view, single, &out.value);
  check_nulls(dynmsg_which, view, "payment", &out.field);
  check_nulls(dynmsg_next_field, view, &out.size, &out.field);
  check_nulls(dynmsg_size, view, list, &out.size);
  check_nulls(dynmsg_list_get, view, list, 0, &out.value);
  check_nulls(dynmsg_map_get, view, map, key, &out.value);
  check_nulls(dynmsg_map_next, view, map, &out.size, &out.key, &out.value);
  check_nulls(dynmsg_set, ref, single, value);
  check_nulls(dynmsg_clear, ref, single);
  check_nulls(dynmsg_mutable_message, ref, single, &out.ref);
  check_nulls(dynmsg_merge, ref, view);
  check_nulls(dynmsg_list_add, ref, list, value);
  check_nulls(dynmsg_list_set, ref, list, 0, value);
  check_nulls(dynmsg_list_erase, ref, list, 0, 0);
  check_nulls(dynmsg_list_add_message, ref, list, &out.ref);
  check_nulls(dynmsg_list_mutable_message, ref, list, 0, &out.ref);
  check_nulls(dynmsg_map_set, ref, map, key, value);
  check_nulls(dynmsg_map_erase, ref, map, key);
  check_nulls(dynmsg_map_mutable_message, ref, map, key, &out.ref);
  check_nulls(dynmsg_from_text, type, "paid: true", 10, 0, &out.message);
  check_nulls(dynmsg_to_text, view, 0, &out.buffer);
  check_nulls(dynmsg_type_options, type, &out.message);
  check_nulls(dynmsg_file_options, type, &out.message);
  check_nulls(dynmsg_field_options, single, &out.message);
  check_nulls(dynmsg_oneof_options, field_of(type, "card"), &out.message);
  check_nulls(dynmsg_enum_options, field_of(type, "state"), &out.message);
  check_nulls(dynmsg_enum_value_options, field_of(type, "state"), 1, &out.message);
  const void* numbers = nullptr;
  const std::int32_t one = 1;
  const dynmsg_field* sizes = field_of(type, "sizes");
  check_nulls(dynmsg_list_numbers, view, sizes, DYNMSG_ARRAY_INT32, &numbers, &out.size);
  check_nulls(dynmsg_list_add_numbers, ref, sizes, DYNMSG_ARRAY_INT32, &one, 1);
  dynmsg_path* path = nullptr;
  dynmsg_matches* matches = nullptr;
  take_from_c(dynmsg_path_compile(type, "serial", nullptr, &path)).value();
  check_nulls(dynmsg_path_select, path, view, 0, &matches);
  check_nulls(dynmsg_path_set, path, ref, key, &out.size);
  check_nulls(dynmsg_path_set_text, path, ref, "1", &out.size);
  check_nulls(dynmsg_path_clear, path, ref, &out.size);
  dynmsg_path_free(path);
  CHECK(order.fields().empty());

  CHECK(dynmsg_schema_retain(nullptr) == nullptr);
  CHECK_THROWS_AS(borrow_from_c(dynmsg_message_ref(nullptr)), Exception);
  CHECK_THROWS_AS(take_from_c(static_cast<dynmsg_message*>(nullptr)), Exception);
  dynmsg_schema_release(nullptr);
  dynmsg_message_free(nullptr);
  dynmsg_buffer_free(nullptr);
}

TEST_CASE("running out of memory at any point of a job is an error, and leaks nothing") {
  DynamicMessage order(orders().message("Order").value());
  order.set("name", std::string(5000, 'x'));
  for (int i = 0; i < 40; ++i) {
    order.mutable_map("stock").set(std::to_string(i), i);
    order.mutable_list("parts").add_message().mutable_message("gift").set("card", "1234");
    order.mutable_map("shelves").mutable_message(i).mutable_list("sizes").add(i);
  }
  const dynmsg_type* type = lend_to_c(order.type());
  const dynmsg_view view = lend_to_c(order.view());

  const auto job = [&]() -> dynmsg_error* {
    dynmsg_buffer bytes{};
    dynmsg_buffer json{};
    dynmsg_message* parsed = nullptr;
    dynmsg_message* read = nullptr;
    const dynmsg_field* gift = nullptr;
    const dynmsg_field* parts = nullptr;
    std::uint8_t fingerprint[16];
    bool equal = false;
    dynmsg_error* error = dynmsg_serialize(view, 0, &bytes);
    if (!error) error = dynmsg_parse(type, bytes.data, bytes.size, 0, &parsed);
    if (!error) error = dynmsg_to_json(dynmsg_message_view(parsed), 0, &json);
    if (!error) error = dynmsg_from_json(type, json.data, json.size, 0, &read);
    const dynmsg_ref ref = dynmsg_message_ref(read);
    if (!error) error = dynmsg_equal(view, ref.view, DYNMSG_IGNORE_UNKNOWN, &equal);
    if (!error) error = dynmsg_type_field(type, "gift", &gift);
    if (!error) error = dynmsg_type_field(type, "parts", &parts);
    if (!error) error = dynmsg_set(ref, gift, dynmsg_submessage(view));
    if (!error) error = dynmsg_list_add(ref, parts, dynmsg_submessage(ref.view));
    if (!error) error = dynmsg_merge(ref, view);
    if (!error) error = dynmsg_list_erase(ref, parts, 1, 50);
    if (!error) error = dynmsg_clear(ref, gift);
    if (!error) error = dynmsg_fingerprint(ref.view, 0, fingerprint);
    if (!error && !equal) error = dynmsg_error_new(DYNMSG_MALFORMED, "changed on the way");

    // Whatever an edit left behind is a sound message.
    allocations_left = -1;
    if (read != nullptr) {
      const DynamicMessage left = take_from_c(read);
      if (left.type().parse(left.serialize().value()).value() != left) std::abort();
    }
    dynmsg_message_free(parsed);
    dynmsg_buffer_free(&bytes);
    dynmsg_buffer_free(&json);
    return error;
  };
  REQUIRE(code_of(job()) == DYNMSG_OK);  // Lets what is made at first use be made.
  long leaked = 0;
  check_without_memory([&] {
    const long before = blocks_in_use;
    dynmsg_error* error = job();
    leaked += blocks_in_use - before;
    return error;
  });
  CHECK(leaked == 0);
}

TEST_CASE("running out of memory in a stream, path or diff is an error, and leaks nothing") {
  const DynamicMessage order =
      from_text(orders().message("Order").value(), "parts { name: 'a' } sizes: 1").value();
  const dynmsg_view view = lend_to_c(order.view());
  const dynmsg_type* type = lend_to_c(order.type());

  const auto job = [&] {
    dynmsg_writer* writer = nullptr;
    dynmsg_buffer bytes{};
    dynmsg_reader* reader = nullptr;
    dynmsg_message* read = nullptr;
    dynmsg_path* path = nullptr;
    dynmsg_matches* matches = nullptr;
    dynmsg_differences* differences = nullptr;
    bool found = false;
    std::size_t count = 0;
    dynmsg_error* error = dynmsg_writer_to_bytes(nullptr, &writer);
    if (!error) error = dynmsg_writer_write(writer, view, nullptr);
    if (!error) error = dynmsg_writer_finish(writer);
    if (!error) error = dynmsg_writer_take_bytes(writer, &bytes);
    if (!error) error = dynmsg_reader_from_bytes(bytes.data, bytes.size, nullptr, &reader);
    if (!error) error = dynmsg_message_new(type, &read);
    if (!error) error = dynmsg_reader_read(reader, read, nullptr, &found);
    if (!error) error = dynmsg_path_compile(type, "..name", nullptr, &path);
    if (!error) error = dynmsg_path_select(path, view, DYNMSG_WITH_PATHS, &matches);
    if (!error) error = dynmsg_path_set_text(path, dynmsg_message_ref(read), "b", &count);
    if (!error) error = dynmsg_diff(view, dynmsg_message_view(read), nullptr, &differences);
    if (!error && dynmsg_differences_size(differences) != 1) std::abort();
    dynmsg_differences_free(differences);
    dynmsg_matches_free(matches);
    dynmsg_path_free(path);
    dynmsg_message_free(read);
    dynmsg_reader_free(reader);
    dynmsg_buffer_free(&bytes);
    dynmsg_writer_free(writer);
    return error;
  };
  REQUIRE(code_of(job()) == DYNMSG_OK);
  long leaked = 0;
  check_without_memory([&] {
    const long before = blocks_in_use;
    dynmsg_error* error = job();
    leaked += blocks_in_use - before;
    return error;
  });
  CHECK(leaked == 0);
}

TEST_CASE("decoding into a message that was used before allocates nothing") {
  dynmsg_message* order = give_to_c(DynamicMessage(orders().message("Order").value()));
  const auto decode = [&] {
    return dynmsg_decode(order, DYNMSG_FORMAT_BINPB, "\x5a\x03\x0a\x01x\x50\x07", 7, nullptr);
  };
  REQUIRE(code_of(decode()) == DYNMSG_OK);
  REQUIRE(code_of(decode()) == DYNMSG_OK);
  allocations_left = 0;
  const int code = code_of(decode());
  allocations_left = -1;
  CHECK(code == DYNMSG_OK);
  CHECK(borrow_from_c(order).list("sizes").size() == 1);
  dynmsg_message_free(order);
}

TEST_CASE("option structs have no padding, which a later release would read as members") {
  STATIC_REQUIRE(std::has_unique_object_representations_v<dynmsg_decode_options>);
  STATIC_REQUIRE(std::has_unique_object_representations_v<dynmsg_encode_options>);
  STATIC_REQUIRE(std::has_unique_object_representations_v<dynmsg_reader_options>);
  STATIC_REQUIRE(std::has_unique_object_representations_v<dynmsg_writer_options>);
  STATIC_REQUIRE(std::has_unique_object_representations_v<dynmsg_path_options>);
  // The trait is false for any struct with a double. This one has 11 members.
  STATIC_REQUIRE(sizeof(dynmsg_diff_options) == 11 * sizeof(double));
}

TEST_CASE("running out of memory while loading a schema is an error") {
  const std::string set = schema_of("syntax = 'proto3'; message A { A a = 1; }").to_bytes();
  check_without_memory([&] {
    dynmsg_schema* schema = nullptr;
    dynmsg_error* error = dynmsg_schema_from_bytes(nullptr, set.data(), set.size(), &schema);
    dynmsg_schema_release(schema);
    return error;
  });
}

TEST_CASE("misuse is still an error when there is no memory to describe it") {
  allocations_left = 0;
  dynmsg_error* error = dynmsg_schema_bundled(nullptr);
  allocations_left = -1;
  CHECK(std::string_view(dynmsg_error_text(error)) == "out of memory");
  CHECK(code_of(error) == DYNMSG_OUT_OF_MEMORY);
}

}  // namespace dynmsg::test
