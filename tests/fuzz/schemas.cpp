// The target that loads a schema and then uses it. An input's first byte says whether a descriptor
// set or `.proto` source follows. A second target looks for descriptors in a program.

#include "tests/agreement/generate.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/runtime/specialize/outcome.hpp"

namespace dynmsg::fuzz {
namespace {

constexpr std::size_t most_types = 6;

Result<Schema> from_source(std::string_view source) {
  return SchemaBuilder().add_source("fuzz.proto", source).build();
}

/// A value that the field can hold, unless it holds messages.
Value sample_for(Field field) {
  switch (field.kind()) {
    case FieldKind::boolean: return true;
    case FieldKind::string:
    case FieldKind::bytes: return "a";
    case FieldKind::enumeration: return field.enum_type().values().back();
    default: return 1;
  }
}

/// Sets every field, and those of submessages while the budget lasts.
void fill(MessageRef message, int depth, int& budget) {
  for (const Field field : message.type().fields()) {
    if (depth == 0 || --budget < 0) return;
    if (field.is_map()) {
      const MapRef map = message.mutable_map(field);
      if (field.map_value().kind() == FieldKind::message) {
        fill(map.mutable_message(sample_for(field.map_key())), depth - 1, budget);
      } else {
        map.set(sample_for(field.map_key()), sample_for(field.map_value()));
      }
    } else if (field.kind() == FieldKind::message) {
      fill(field.is_list() ? message.mutable_list(field).add_message()
                           : message.mutable_message(field),
           depth - 1, budget);
    } else if (field.is_list()) {
      message.mutable_list(field).add(sample_for(field));
    } else {
      expect(message.has(field) || message.get(field) == field.default_value(),
             "an unset field reads as its default");
      message.set(field, sample_for(field));
    }
  }
}

void use(const MessageType& type, const Schema& reloaded, std::string_view any_bytes) {
  const MessageType twin = reloaded.message(fmt::format(".{}", type.full_name())).value();
  expect(twin == type, "a schema's bytes load to equal types");
  check_round_trips(type.options());

  DynamicMessage message(type);
  int budget = 60;
  fill(message, 2, budget);
  check_round_trips(message);
  expect(message.convert_to(twin, {.allow_partial = true}).value() == message,
         "equal types read alike");
  if (twin.has_machine_code()) {
    for (const std::string& bytes : {message.canonical_bytes(), std::string(any_bytes)}) {
      expect(test::outcome(twin, bytes, {}) == test::outcome(type, bytes, {}),
             "machine code changes nothing");
    }
  }
  if (message.parse(any_bytes, {.allow_partial = true})) check_round_trips(message);
}

void run(std::string_view input) {
  const bool is_source = take_choice(input) % 2 == 1;
  const Result<Schema> schema = is_source ? from_source(input) : Schema::from_bytes(input);
  if (!schema) {
    // Bytes that are no set at all have no place to name.
    const std::string& cause = schema.error().message();
    if (!input.empty() && !cause.starts_with("this is not a descriptor set") &&
        cause.find("the program") == std::string::npos) {
      check_error(schema.error());
    }
    return;
  }
  const Schema reloaded = input.size() % 4 == 0 ? schema->specialized()
                                                : Schema::from_bytes(schema->to_bytes()).value();
  std::size_t used = 0;
  for (const MessageType& type : schema->messages()) {
    if (type.file().name().starts_with("google/protobuf/") &&
        input.find(type.name()) == std::string_view::npos)
      continue;
    if (++used <= most_types) use(type, reloaded, input);
  }
  expect(!to_proto_source(schema->files().back()).empty(), "a file prints as source");
}

// What the random schemas lack: comments, options, services, reservations and relative names.
constexpr std::array sources{
    R"(syntax = "proto2"; package p.q; import "google/protobuf/descriptor.proto";
       message Rule { optional string text = 1; repeated int32 codes = 2; optional Rule next = 3; }
       extend google.protobuf.MessageOptions { optional Rule rule = 50000; optional float f = 50001; }
       message A { option (rule) = { text: "t" codes: [1, 2] next { text: 'u' } }; option (f) = -1.5; }
       message B { option (rule).next.text = "v"; option deprecated = true; })",
    R"(syntax = "proto2"; package p;
       // Leading.
       message A {
         enum E { option allow_alias = true; X = 0; Y = 0; Z = -1; reserved 5 to 9; reserved "W"; }
         required E e = 1 [default = Z];  // Trailing.
         optional bytes b = 2 [default = "\001\xff", json_name = "c"];
         repeated group G = 3 { optional double d = 1 [default = 1e30]; }
         oneof o { A a = 4; uint64 u = 5 [default = 0xffffffffffffffff]; }
         map<string, E> m = 6;
         reserved 10 to 20; reserved "old"; extensions 100 to max;
       }
       extend A { repeated sint32 x = 100 [packed = true]; }
       message S { option message_set_wire_format = true; extensions 4 to max; }
       message I { extend S { optional I item = 2000000000; } }
       service V { rpc Go(stream A) returns (.p.A.G) { option deprecated = true; } })",
    R"(edition = "2024"; package p; import option "google/protobuf/cpp_features.proto";
       option features = { field_presence: IMPLICIT };
       export message M { local enum E { option features.enum_type = CLOSED; A = 1; reserved B; }
         E e = 1 [features.field_presence = EXPLICIT]; M m = 2 [features.message_encoding = DELIMITED];
         map<string, string> s = 3 [features.(pb.cpp).string_type = VIEW]; })",
    R"(edition = "2026"; import option "google/protobuf/json_options.proto";
       enum E { A = 0 [(pb.enumvalue.json).string = "a"]; B = 1 [(pb.enumvalue.json) = { string: "" }]; }
       message M { E e = 1; map<int32, E> m = 2; })",
    R"(syntax = "proto3"; import public "google/protobuf/timestamp.proto";
       option java_package = "j";
       message M { optional int32 a_b = 1; google.protobuf.Timestamp t = 2; map<bool, M> m = 3; })",
    R"(syntax = "proto3"; package google.protobuf;
       message Any { string type_url = 1; bytes value = 2; }
       message Duration { int64 seconds = 1; int32 nanos = 2; }
       message FieldMask { repeated string paths = 1; }
       message BoolValue { bool value = 1; })",
    R"(syntax = "proto3"; package google.protobuf;
       enum NullValue { NULL_VALUE = 0; }
       message Struct { map<string, Value> fields = 1; }
       message ListValue { repeated Value values = 1; }
       message Value { oneof kind { NullValue null_value = 1; double number_value = 2;
         string string_value = 3; bool bool_value = 4; Struct struct_value = 5;
         ListValue list_value = 6; } })",
};

/// The loader supplies the imports, which would only make a seed long.
std::string only_last_file(const std::string& set) {
  return test::tag(1, 2) + test::counted(split_fields(set)->back().bytes);
}

std::vector<std::string> make_seeds() {
  std::vector<std::string> seeds;
  for (const std::string source : sources) {
    seeds.push_back('\1' + source);
    seeds.push_back('\0' + only_last_file(from_source(source)->to_bytes()));
  }
  for (test::Dice dice(0); seeds.size() < 34;) {
    const std::string set = test::random_schema(dice);
    if (set.size() > 2500) continue;
    seeds.push_back('\0' + set);
    seeds.push_back('\0' + test::as_edition(set));
  }
  return seeds;
}

void run_program(std::string_view input) {
  const Result<Schema> schema = Schema::from_bytes("\177ELF" + std::string(input));
  if (!schema) return expect(!schema.error().message().empty(), "an error has a cause");
  expect(Schema::from_bytes(schema->to_bytes()).has_value(), "a program's schema is a whole set");
}

/// Each descriptor stands between other constants, as it is and in gzip.
std::vector<std::string> make_program_seeds() {
  std::vector<std::string> seeds;
  for (const std::string source : sources) {
    const std::string set = from_source(source)->to_bytes(SourceInfo::drop);
    const std::string file(split_fields(set)->back().bytes);
    std::string packed;
    RecordWriter writer = RecordWriter::to_bytes(packed, {.compression = Compression::gzip});
    writer.write(file).value();
    writer.finish().value();
    seeds.push_back("text\n" + file + "more");
    seeds.push_back("text\n" + packed + "more");
  }
  return seeds;
}

}  // namespace

const Target schemas{run, make_seeds};
const Target programs{run_program, make_program_seeds};

}  // namespace dynmsg::fuzz
