#include <functional>
#include <unordered_set>

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include <dynmsg/dynmsg.hpp>

#include "tests/agreement/peer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

namespace fs = std::filesystem;

struct Sample {
  const char* file;
  const char* type;
  const char* fingerprint = nullptr;  // From an implementation over Python protobuf.
};

const std::vector<Sample> samples{
    {"nd4j-tensorflow-ruleset.pbtxt", "MappingDefinitionSet", "0ca989b2f7e69e2ec45dd28f36e3411a"},
    {"nd4j-onnx-ruleset.pbtxt", "MappingDefinitionSet", "4d6c3e63d3a443670ca396e0c8aec0ef"},
    {"nd4j-op-def.pbtxt", "OpDescriptorList"},
    {"objgraph-keras.binpb", "TrackableObjectGraph", "6972bcc93bf7b06fa28263e3e70ee14b"},
    {"objgraph-keras-2020.binpb", "TrackableObjectGraph"},
    {"runmeta-tfprof.binpb", "RunMetadata", "b250a81b38276c6ee9340461726e5402"},
    {"stepstats-gradckpt.pbtxt", "StepStats"},
    {"tf-ops.pbtxt", "OpList"},
    {"graphdef-taxi.binpb", "GraphDef", "0e19769923d15e58fee7456f5227b74d"},
    {"google-message1.binpb", "GoogleMessage1"},
    {"google-message2.binpb", "GoogleMessage2", "2bc58bd8de92094b6b8a1217e6d712f1"},
};

Schema sample_schema() {
  return SchemaBuilder()
      .add_bundled()
      .add_path(source_path("tools/dev/bench/google_messages.proto"))
      .build()
      .value();
}

Format format_of(const fs::path& file) {
  return file.extension() == ".pbtxt" ? Format::txtpb : Format::binpb;
}

DynamicMessage read_sample(const MessageType& type, const fs::path& file) {
  DynamicMessage message(type);
  decode(message, read_file(file), format_of(file)).value();
  return message;
}

std::string canonical(const std::unique_ptr<pb::Message>& message) {
  REQUIRE(message != nullptr);
  return reference_canonical(*message);
}

// The comparisons are in parentheses, so that a failure does not print megabytes.
void check_json(Peer& peer, const DynamicMessage& ours, const pb::Message& theirs) {
  const std::string json = to_json(ours).value();
  CHECK((from_json(ours.type(), json).value() == ours));
  // Before version 22, libprotobuf can neither read nor write groups in JSON.
  if (GOOGLE_PROTOBUF_VERSION < 4022000 && ours.type().name() == "GoogleMessage2") return;
  const std::unique_ptr<pb::Message> read = peer.create(*theirs.GetDescriptor());
  CHECK(pb::util::JsonStringToMessage(json, read.get()).ToString() == "OK");
  CHECK((canonical(read) == reference_canonical(theirs)));
  std::string their_json;
  CHECK(pb::util::MessageToJsonString(theirs, &their_json).ToString() == "OK");
  CHECK((from_json(ours.type(), their_json).value() == ours));
}

/// Each side reads the input, and then what the other writes in every format.
void check_agreement(Peer& peer, const MessageType& type, const std::string& input,
                     Format format = Format::binpb) {
  DynamicMessage ours(type);
  decode(ours, input, format).value();
  const pb::Descriptor& their_type = peer.type(type.full_name());
  const std::unique_ptr<pb::Message> theirs =
      format == Format::txtpb ? peer.parse_text(their_type, input) : peer.parse(their_type, input);
  const std::string expected = canonical(theirs);
  CHECK((ours.canonical_bytes() == expected));

  const std::string binary = ours.serialize().value();
  CHECK((type.parse(binary).value() == ours));
  CHECK((canonical(peer.parse(their_type, binary)) == expected));
  CHECK((type.parse(theirs->SerializeAsString()).value() == ours));

  const std::string text = to_text(ours).value();
  CHECK((from_text(type, text).value() == ours));
  CHECK((canonical(peer.parse_text(their_type, text)) == expected));
  std::string their_text;
  CHECK(pb::TextFormat::PrintToString(*theirs, &their_text));
  CHECK((from_text(type, their_text).value() == ours));

  check_json(peer, ours, *theirs);
}

void collect(MessageView message, std::string_view name, std::vector<DynamicMessage>& found) {
  if (message.type().name() == name) found.emplace_back(message);
  const std::function<void(Value)> descend = [&](Value value) {
    if (value.kind() == ValueKind::message) collect(value.as<MessageView>(), name, found);
    if (value.kind() == ValueKind::list) {
      for (const Value item : value.as<ListView>()) descend(item);
    }
  };
  for (const FieldValue set : message.fields()) descend(set.value);
}

}  // namespace

TEST_CASE("real files have their known fingerprints, and read back equal here and in libprotobuf") {
  const auto data = outside_data("data");
  if (!data) return;
  const Schema schema = sample_schema();
  Peer peer(schema.to_bytes());
  for (const Sample& sample : samples) {
    const fs::path file = *data / sample.file;
    CAPTURE(file);
    const MessageType type = schema.message(sample.type).value();
    check_agreement(peer, type, read_file(file), format_of(file));
    if (sample.fingerprint != nullptr)
      CHECK(read_sample(type, file).fingerprint().to_string() == sample.fingerprint);
  }
}

TEST_CASE("real training examples read back equal here and in libprotobuf") {
  const auto data = outside_data("data");
  if (!data) return;
  const Schema schema = Schema::bundled().value();
  Peer peer(schema.to_bytes());
  RecordReader reader = RecordReader::open(*data / "taxi.tfrecord.gz").value();
  for (int number = 1; number <= 1000; ++number) {
    CAPTURE(number);
    check_agreement(peer, schema.message("tensorflow.Example").value(),
                    std::string(reader.next().value().value().bytes));
  }
}

TEST_CASE("a descriptor set with comments reads back equal here and in libprotobuf") {
  const auto folder = outside_data("/usr/include/google/protobuf");
  if (!folder) return;
  SchemaBuilder builder;
  for (const char* file : {"descriptor.proto", "api.proto", "struct.proto"}) {
    builder.add_path(*folder / file);
  }
  const Schema schema = builder.build().value();
  Peer peer(schema.to_bytes());
  check_agreement(peer, schema.message("FileDescriptorSet").value(), schema.to_bytes());
}

TEST_CASE("real files hold their known numbers of parts") {
  const auto data = outside_data("data");
  if (!data) return;
  const Schema schema = sample_schema();
  const auto parts = [&](std::size_t sample, std::string_view name) {
    const DynamicMessage message =
        read_sample(*schema.message(samples[sample].type), *data / samples[sample].file);
    std::vector<DynamicMessage> found;
    collect(message, name, found);
    return found;
  };
  const auto first = parts(0, "TransformerArgs");
  const auto second = parts(1, "TransformerArgs");
  std::unordered_set distinct(first.begin(), first.end());
  CHECK(first.size() == 358);
  CHECK(distinct.size() == 104);
  CHECK(second.size() == 174);
  CHECK(std::unordered_set(second.begin(), second.end()).size() == 67);
  distinct.insert(second.begin(), second.end());
  CHECK(distinct.size() == 161);

  CHECK(parts(3, "SlotVariableReference").size() == 12);
  CHECK(parts(4, "SlotVariableReference").size() == 16);
  const auto tensors = parts(5, "TensorDescription");
  std::int64_t requested = 0;
  for (const DynamicMessage& tensor : tensors) {
    requested += tensor.get<MessageView>("allocation_description").get<int>("requested_bytes");
  }
  CHECK(tensors.size() == 5);
  CHECK(requested == 3480);
  CHECK(parts(8, "NodeDef").size() == 3852);  // With those of its functions.
  CHECK(parts(10, "Group1").size() == 1000);
}

TEST_CASE("all ONNX models read back equal here and in libprotobuf") {
  const auto proto = outside_data("/usr/include/onnx/onnx.proto");
  const auto models = outside_data("/usr/share/libonnx-testdata");
  if (!proto || !models) return;
  const Schema schema = Schema::load(*proto).value();
  const MessageType type = schema.message("onnx.ModelProto").value();
  Peer peer(schema.to_bytes());
  std::size_t count = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(*models)) {
    if (file.filename() != "model.onnx") continue;
    CAPTURE(file);
    check_agreement(peer, type, read_file(file));
    ++count;
  }
  CHECK(count >= 1072);
}

}  // namespace dynmsg::test
