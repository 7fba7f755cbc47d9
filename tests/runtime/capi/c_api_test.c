// The C interface, from C. Expected bytes are worked out from the wire format's rules.

#include "c_fixture.h"

static void a_schema_lists_its_types_without_map_entries(void) {
  size_t count = 0;
  for (size_t cursor = 0;;) {
    const dynmsg_type* type;
    dynmsg_type_info info;
    OK(dynmsg_schema_next_type(schema, &cursor, &type));
    if (!type) break;
    OK(dynmsg_type_describe(type, &info));
    CHECK(info.schema == schema && type_named(info.full_name) == type);
    count += strncmp(info.full_name, "shop.", 5) == 0;
  }
  CHECK(count == 2);
}

static void fields_describe_themselves(void) {
  const dynmsg_field* found;
  dynmsg_field_info info;
  OK(dynmsg_type_field_at(order_type, 1, &found));
  OK(dynmsg_field_describe(found, &info));
  CHECK(!strcmp(info.name, "item_count") && !strcmp(info.json_name, "itemCount"));
  CHECK(!strcmp(info.full_name, "shop.Order.item_count") && !strcmp(info.kind_name, "sint32"));
  CHECK(info.number == 2 && info.kind == DYNMSG_INT && info.has_presence && !info.is_required);
  CHECK(!info.is_list && !info.is_map && !info.oneof && !info.message_type && !info.map_key);
  OK(dynmsg_field_describe(field("parts"), &info));
  CHECK(info.is_list && info.kind == DYNMSG_MESSAGE && info.message_type == order_type);
  OK(dynmsg_field_describe(field("card"), &info));
  CHECK(!strcmp(info.oneof, "payment"));
  OK(dynmsg_field_describe(field("shop.note"), &info));
  CHECK(info.is_extension && info.number == 100);
  OK(dynmsg_field_describe(field("stock"), &info));
  CHECK(info.is_map && !info.is_list);
  found = info.map_value;
  OK(dynmsg_field_describe(info.map_key, &info));
  CHECK(info.kind == DYNMSG_STRING);
  OK(dynmsg_field_describe(found, &info));
  CHECK(info.kind == DYNMSG_INT);
}

static void each_kind_reads_as_it_was_set(void) {
  CHECK(get(order.view, "state").as.integer == 1);
  CHECK(get(order.view, "name").as.text.data != NULL);
  OK(dynmsg_set(order, field("name"), dynmsg_string("tea")));
  OK(dynmsg_set(order, field("item_count"), dynmsg_int(-3)));
  OK(dynmsg_set(order, field("serial"), dynmsg_uint(UINT64_MAX)));
  OK(dynmsg_set(order, field("paid"), dynmsg_bool(true)));
  OK(dynmsg_set(order, field("weight"), dynmsg_double(0.1)));
  OK(dynmsg_set(order, field("price"), dynmsg_double(0.1)));
  OK(dynmsg_set(order, field("seal"), dynmsg_bytes("\0\xff", 2)));
  OK(dynmsg_set(order, field("state"), dynmsg_string("SENT")));
  OK(dynmsg_set(order, field("gift"), dynmsg_submessage(order.view)));
  const dynmsg_view gift = get(order.view, "gift").as.message;
  IS_TEXT(get(gift, "name").as.text, "tea");
  IS_TEXT(get(gift, "seal").as.text, "\0\xff");
  CHECK(get(gift, "item_count").as.integer == -3 && get(gift, "paid").as.boolean);
  CHECK(get(gift, "serial").as.unsigned_integer == UINT64_MAX);
  CHECK(get(gift, "weight").as.float32 == 0.1F && get(gift, "price").as.float64 == 0.1);
  const char* name;
  OK(dynmsg_enum_name(field("state"), (int32_t)get(gift, "state").as.integer, &name));
  CHECK(!strcmp(name, "SENT"));

  // What was read can be set again, whatever its kind.
  const int kinds[] = {DYNMSG_STRING, DYNMSG_INT,   DYNMSG_UINT, DYNMSG_BOOL,   DYNMSG_FLOAT,
                       DYNMSG_DOUBLE, DYNMSG_BYTES, DYNMSG_ENUM, DYNMSG_MESSAGE};
  dynmsg_message* copy = from_json("{}");
  const dynmsg_field* next;
  size_t cursor = 0;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; ++i) {
    dynmsg_value value;
    OK(dynmsg_next_field(order.view, &cursor, &next));
    OK(dynmsg_get(order.view, next, &value));
    CHECK(value.kind == kinds[i]);
    OK(dynmsg_set(dynmsg_message_ref(copy), next, value));
  }
  OK(dynmsg_next_field(order.view, &cursor, &next));
  bool equal;
  OK(dynmsg_equal(order.view, dynmsg_message_view(copy), 0, &equal));
  CHECK(next == NULL && equal);
  dynmsg_message_free(copy);
}

static void a_oneof_has_one_member_until_it_is_cleared(void) {
  const dynmsg_field* member;
  bool has;
  OK(dynmsg_set(order, field("card"), dynmsg_string("1234")));
  OK(dynmsg_set(order, field("cash"), dynmsg_int(0)));
  OK(dynmsg_which(order.view, "payment", &member));
  OK(dynmsg_has(order.view, field("cash"), &has));
  CHECK(member == field("cash") && has);
  OK(dynmsg_clear(order, member));
  OK(dynmsg_which(order.view, "payment", &member));
  OK(dynmsg_has(order.view, field("cash"), &has));
  CHECK(member == NULL && !has);
}

static void lists_are_edited_in_place_and_refs_survive_growth(void) {
  for (int i = 1; i <= 4; ++i) OK(dynmsg_list_add(order, field("sizes"), dynmsg_int(i)));
  OK(dynmsg_list_erase(order, field("sizes"), 1, 2));
  OK(dynmsg_list_set(order, field("sizes"), 0, dynmsg_int(7)));
  dynmsg_ref first, other;
  OK(dynmsg_list_add_message(order, field("parts"), &first));
  for (int i = 0; i < 99; ++i) OK(dynmsg_list_add_message(order, field("parts"), &other));
  OK(dynmsg_set(first, field("name"), dynmsg_string("a")));
  size_t size;
  dynmsg_value value;
  OK(dynmsg_size(order.view, field("parts"), &size));
  OK(dynmsg_list_get(order.view, field("sizes"), 1, &value));
  CHECK(size == 100 && value.as.integer == 4);
  OK(dynmsg_list_erase(order, field("parts"), 2, 98));
  OK(dynmsg_list_mutable_message(order, field("parts"), 1, &other));
  OK(dynmsg_mutable_message(other, field("gift"), &other));
  CHECK(prints_as(order.view, 0, "{\"sizes\":[7,4],\"parts\":[{\"name\":\"a\"},{\"gift\":{}}]}"));
}

static void maps_iterate_in_the_order_added_and_skip_what_was_erased(void) {
  for (int count = 0; count <= 100; count += 10) {
    OK(dynmsg_clear(order, field("shelves")));
    dynmsg_ref shelf;
    for (int key = count; key > 0; --key) {
      OK(dynmsg_map_mutable_message(order, field("shelves"), dynmsg_int(key), &shelf));
      OK(dynmsg_set(shelf, field("item_count"), dynmsg_int(-key)));
    }
    for (int key = 0; key <= count; key += 2) {
      OK(dynmsg_map_erase(order, field("shelves"), dynmsg_int(key)));
    }
    dynmsg_value key, value;
    size_t cursor = 0, size;
    for (int expected = count - 1; expected > 0; expected -= 2) {
      OK(dynmsg_map_next(order.view, field("shelves"), &cursor, &key, &value));
      CHECK(key.as.integer == expected);
      CHECK(get(value.as.message, "item_count").as.integer == -expected);
    }
    OK(dynmsg_map_next(order.view, field("shelves"), &cursor, &key, &value));
    OK(dynmsg_size(order.view, field("shelves"), &size));
    CHECK(key.kind == DYNMSG_NONE && value.kind == DYNMSG_NONE && size == (size_t)count / 2);
  }
}

static void an_absent_key_is_no_error(void) {
  dynmsg_value value;
  OK(dynmsg_map_set(order, field("stock"), dynmsg_string("tea"), dynmsg_int(5)));
  OK(dynmsg_map_get(order.view, field("stock"), dynmsg_string("tea"), &value));
  CHECK(value.kind == DYNMSG_INT && value.as.integer == 5);
  OK(dynmsg_map_get(order.view, field("stock"), dynmsg_string("rum"), &value));
  CHECK(value.kind == DYNMSG_NONE);
}

static void the_wire_format_keeps_unknown_fields_through_another_type(void) {
  static const char wire[] = "\x0a\x03tea\x10\x05\x90\x03\x07";  // name, item_count, and field 50
  dynmsg_message *parsed, *receipt;
  dynmsg_buffer bytes;
  OK(dynmsg_parse(order_type, wire, sizeof wire - 1, 0, &parsed));
  CHECK(get(dynmsg_message_view(parsed), "item_count").as.integer == -3);
  OK(dynmsg_convert(dynmsg_message_view(parsed), type_named("Receipt"), 0, &receipt));
  dynmsg_message_free(parsed);
  OK(dynmsg_serialize(dynmsg_message_view(receipt), 0, &bytes));
  IS_TEXT(bytes, wire);
  dynmsg_buffer_free(&bytes);
  dynmsg_message_free(receipt);
  FAILS(dynmsg_parse(order_type, wire, 4, 0, &parsed), DYNMSG_TRUNCATED, "byte 0, name");
  CHECK(parsed == NULL);
}

static void required_fields_may_be_missing_only_by_a_flag(void) {
  const dynmsg_type* type = type_named("Receipt");
  dynmsg_message* message;
  dynmsg_buffer bytes;
  FAILS(dynmsg_parse(type, NULL, 0, 0, &message), DYNMSG_MISSING_REQUIRED, "name");
  FAILS(dynmsg_from_json(type, "{}", 2, 0, &message), DYNMSG_MISSING_REQUIRED, "name");
  FAILS(dynmsg_convert(order.view, type, 0, &message), DYNMSG_MISSING_REQUIRED, "name");
  OK(dynmsg_convert(order.view, type, DYNMSG_ALLOW_PARTIAL, &message));
  dynmsg_message_free(message);
  OK(dynmsg_from_json(type, "{}", 2, DYNMSG_ALLOW_PARTIAL, &message));
  dynmsg_message_free(message);
  OK(dynmsg_parse(type, NULL, 0, DYNMSG_ALLOW_PARTIAL, &message));
  FAILS(dynmsg_serialize(dynmsg_message_view(message), 0, &bytes), DYNMSG_MISSING_REQUIRED, "name");
  OK(dynmsg_serialize(dynmsg_message_view(message), DYNMSG_ALLOW_PARTIAL, &bytes));
  CHECK(bytes.size == 0 && bytes.data[0] == '\0');
  dynmsg_buffer_free(&bytes);
  dynmsg_message_free(message);
}

static void json_follows_its_flags(void) {
  static const char text[] = "{\"itemCount\":2,\"state\":\"SENT\",\"x\":1}";
  dynmsg_message* message;
  FAILS(dynmsg_from_json(order_type, text, strlen(text), 0, &message), DYNMSG_NOT_FOUND, "line 1");
  OK(dynmsg_from_json(order_type, text, strlen(text), DYNMSG_IGNORE_UNKNOWN, &message));
  OK(dynmsg_merge(order, dynmsg_message_view(message)));
  dynmsg_message_free(message);
  CHECK(prints_as(order.view, DYNMSG_PROTO_NAMES, "{\"item_count\":2,\"state\":\"SENT\"}"));
  CHECK(prints_as(order.view, DYNMSG_ENUMS_AS_NUMBERS, "{\"itemCount\":2,\"state\":2}"));
  CHECK(prints_as(order.view, DYNMSG_PRINT_DEFAULTS,
                  "{\"itemCount\":2,\"state\":\"SENT\",\"sizes\":[],\"parts\":[],\"stock\":{},"
                  "\"shelves\":{}}"));
}

/// Also checks that hash and fingerprint say the same.
static bool agree(const dynmsg_message* left, const dynmsg_message* right, uint32_t flags) {
  const dynmsg_view views[] = {dynmsg_message_view(left), dynmsg_message_view(right)};
  size_t hashes[2];
  uint8_t prints[2][16];
  for (int i = 0; i < 2; ++i) {
    OK(dynmsg_hash(views[i], flags, &hashes[i]));
    OK(dynmsg_fingerprint(views[i], flags, prints[i]));
  }
  bool equal;
  OK(dynmsg_equal(views[0], views[1], flags, &equal));
  CHECK(equal == (hashes[0] == hashes[1]) && equal == (memcmp(prints[0], prints[1], 16) == 0));
  return equal;
}

static void equality_hash_and_fingerprint_agree_under_each_flag(void) {
  // An `Any` that holds an empty `Order`; then with an unknown field beside it, and in it.
#define ANY(size) "\x82\x01" size "\x0a\x0b/shop.Order"
  dynmsg_message *plain, *beside, *inside;
  OK(dynmsg_parse(order_type, ANY("\x0d"), 16, 0, &plain));
  OK(dynmsg_parse(order_type, ANY("\x0d") "\x90\x03\x07", 19, 0, &beside));
  OK(dynmsg_parse(order_type, ANY("\x12") "\x12\x03\x90\x03\x07", 21, 0, &inside));
  CHECK(!agree(plain, beside, 0) && agree(plain, beside, DYNMSG_IGNORE_UNKNOWN));
  CHECK(!agree(plain, inside, DYNMSG_IGNORE_UNKNOWN) && !agree(plain, inside, DYNMSG_UNPACK_ANY));
  CHECK(agree(plain, inside, DYNMSG_IGNORE_UNKNOWN | DYNMSG_UNPACK_ANY));
  dynmsg_message_free(plain);
  dynmsg_message_free(beside);
  dynmsg_message_free(inside);

  // What xxh128sum prints for no bytes.
  uint8_t print[16];
  OK(dynmsg_fingerprint(order.view, 0, print));
  CHECK(!memcmp(print, "\x99\xaa\x06\xd3\x01\x47\x98\xd8\x60\x01\xc3\x24\x46\x8d\x49\x7f", 16));
}

static void a_message_outlives_the_hold_on_its_schema(void) {
  dynmsg_buffer set;
  dynmsg_schema* again;
  const dynmsg_type *type, *own_type;
  dynmsg_message *message, *copy;
  OK(dynmsg_schema_to_bytes(schema, &set));
  OK(dynmsg_schema_from_bytes(NULL, set.data, set.size, &again));
  dynmsg_buffer_free(&set);
  OK(dynmsg_schema_type(again, "Order", &type));
  OK(dynmsg_message_new(type, &message));
  dynmsg_schema_release(again);
  OK(dynmsg_set(dynmsg_message_ref(message), field("name"), dynmsg_string("kept")));
  OK(dynmsg_message_copy(dynmsg_message_view(message), &copy));
  dynmsg_message_free(message);
  OK(dynmsg_type_of(dynmsg_message_view(copy), &own_type));
  CHECK(own_type == type && prints_as(dynmsg_message_view(copy), 0, "{\"name\":\"kept\"}"));
  dynmsg_message_free(copy);
}

static void a_set_may_import_from_a_base(void) {
  static const char set[] = "\x0a\x1c\x0a\x07x.proto\x1a\x0corders.proto\x22\x03\x0a\x01X";
  dynmsg_schema* joined;
  const dynmsg_type* type;
  FAILS(dynmsg_schema_from_bytes(NULL, set, 30, &joined), DYNMSG_INVALID_SCHEMA, "orders.proto");
  OK(dynmsg_schema_from_bytes(schema, set, 30, &joined));
  OK(dynmsg_schema_type(joined, "X", &type));
  OK(dynmsg_schema_type(joined, "Order", &type));
  dynmsg_schema* specialized;
  OK(dynmsg_schema_specialized(joined, &specialized));
  dynmsg_schema_release(joined);
  OK(dynmsg_schema_type(specialized, "X", &type));
  dynmsg_schema_release(specialized);
}

static void misuse_is_an_error_and_changes_nothing(void) {
  const dynmsg_type* type;
  const dynmsg_field* found;
  const char* name;
  dynmsg_value value = dynmsg_int(1);
  dynmsg_ref ref = order;
  size_t size;
  FAILS(dynmsg_schema_type(schema, "Ordr", &type), DYNMSG_NOT_FOUND, "did you mean shop.Order?");
  FAILS(dynmsg_type_field(order_type, "nane", &found), DYNMSG_NOT_FOUND, "did you mean name?");
  FAILS(dynmsg_type_field_at(order_type, 17, &found), DYNMSG_OUT_OF_RANGE, "index 17");
  FAILS(dynmsg_enum_name(field("state"), 9, &name), DYNMSG_NOT_FOUND, "no value 9");
  FAILS(dynmsg_enum_name(field("name"), 1, &name), DYNMSG_TYPE_MISMATCH, "enum");
  FAILS(dynmsg_which(order.view, "pay", &found), DYNMSG_NOT_FOUND, "pay");
  FAILS(dynmsg_get(order.view, field("sizes"), &value), DYNMSG_TYPE_MISMATCH, "dynmsg_list_");
  FAILS(dynmsg_set(order, field("stock"), dynmsg_int(1)), DYNMSG_TYPE_MISMATCH, "dynmsg_map_");
  FAILS(dynmsg_size(order.view, field("name"), &size), DYNMSG_TYPE_MISMATCH, "name");
  FAILS(dynmsg_set(order, field("name"), dynmsg_int(1)), DYNMSG_TYPE_MISMATCH, "expected text");
  FAILS(dynmsg_set(order, field("cash"), dynmsg_int(-1)), DYNMSG_OUT_OF_RANGE, "-1");
  FAILS(dynmsg_set(order, field("state"), dynmsg_int(9)), DYNMSG_OUT_OF_RANGE, "closed enum");
  FAILS(dynmsg_set(order, field("cash"), (dynmsg_value){.kind = 77}), DYNMSG_INVALID_ARGUMENT,
        "77");
  FAILS(dynmsg_list_set(order, field("sizes"), 0, dynmsg_int(1)), DYNMSG_OUT_OF_RANGE, "index 0");
  FAILS(dynmsg_list_erase(order, field("sizes"), 0, SIZE_MAX), DYNMSG_OUT_OF_RANGE, "index 0");
  FAILS(dynmsg_list_add_message(order, field("sizes"), &ref), DYNMSG_TYPE_MISMATCH, "sizes");
  FAILS(dynmsg_map_erase(order, field("stock"), dynmsg_int(1)), DYNMSG_TYPE_MISMATCH, "stock");
  FAILS(dynmsg_hash(order.view, DYNMSG_PROTO_NAMES, &size), DYNMSG_INVALID_ARGUMENT, "flags 8");
  OK(dynmsg_type_field(type_named("Receipt"), "name", &found));
  FAILS(dynmsg_set(order, found, dynmsg_string("x")), DYNMSG_TYPE_MISMATCH, "Receipt");
  CHECK(type == NULL && name == NULL && value.kind == DYNMSG_NONE && ref.opaque == NULL);
  REFUSES_NULL(dynmsg_mutable_message(order, field("gift"), NULL));
  REFUSES_NULL(dynmsg_set(order, field("name"), dynmsg_string(NULL)));
  REFUSES_NULL(dynmsg_set(order, field("name"), dynmsg_bytes(NULL, 1)));
  REFUSES_NULL(dynmsg_set(order, field("gift"), dynmsg_submessage(dynmsg_message_view(NULL))));
  CHECK(prints_as(order.view, 0, "{}"));
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  void (*const tests[])(void) = {
      a_schema_lists_its_types_without_map_entries,
      fields_describe_themselves,
      each_kind_reads_as_it_was_set,
      a_oneof_has_one_member_until_it_is_cleared,
      lists_are_edited_in_place_and_refs_survive_growth,
      maps_iterate_in_the_order_added_and_skip_what_was_erased,
      an_absent_key_is_no_error,
      the_wire_format_keeps_unknown_fields_through_another_type,
      required_fields_may_be_missing_only_by_a_flag,
      json_follows_its_flags,
      equality_hash_and_fingerprint_agree_under_each_flag,
      a_message_outlives_the_hold_on_its_schema,
      a_set_may_import_from_a_base,
      misuse_is_an_error_and_changes_nothing,
  };
  return run_tests(argv[1], tests, sizeof tests / sizeof *tests);
}
