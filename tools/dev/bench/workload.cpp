#include "tools/dev/bench/workload.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <zlib.h>

#include "tools/dev/bench/reference.hpp"

namespace dynmsg::bench {

namespace fs = std::filesystem;

namespace {

using Records = std::vector<std::string>;

Records read_records(const fs::path& path, std::string_view framing) {
  const std::string bytes = read_file(path);
  if (framing == "single") return {bytes};

  // A TFRecord has a checksum after its length, and another after its content.
  const bool tfrecord = framing == "tfrecord";
  const int checksum_size = tfrecord ? 4 : 0;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  Records records;
  while (std::cmp_less(input.CurrentPosition(), bytes.size())) {
    std::uint64_t size = 0;
    const bool whole = (tfrecord ? input.ReadLittleEndian64(&size) : input.ReadVarint64(&size)) &&
                       size <= bytes.size() && input.Skip(checksum_size) &&
                       input.ReadString(&records.emplace_back(), static_cast<int>(size)) &&
                       input.Skip(checksum_size);
    if (!whole) {
      throw std::runtime_error(fmt::format("{}: a {} record is cut short", path.string(), framing));
    }
  }
  return records;
}

Records onnx_models(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().filename() == "model.onnx") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  Records models(paths.size());
  std::transform(paths.begin(), paths.end(), models.begin(), read_file);
  return models;
}

}  // namespace

std::size_t Workload::binary_bytes() const {
  std::size_t total = 0;
  for (const std::string& record : records()) total += record.size();
  return total;
}

std::string read_file(const fs::path& path) {
  // zlib passes a file that is not compressed through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  std::string content;
  std::array<char, 65536> block{};
  for (int size = 0; (size = gzread(file.get(), block.data(), block.size())) > 0;) {
    content.append(block.data(), static_cast<std::size_t>(size));
  }
  int status = Z_OK;
  const char* problem = gzerror(file.get(), &status);
  if (status != Z_OK) throw std::runtime_error(problem);
  return content;
}

Workload standard_workload(const std::string& name, const Sources& sources,
                           const Reference& reference) {
  const auto make = [&](const char* type, Records records) {
    return Workload{name, type, {std::move(records)}};
  };
  const auto file = [&](const char* relative) { return read_file(sources.data / relative); };
  const auto rule_sets = [&] {
    const char* type = "org.nd4j.ir.MappingDefinitionSet";
    return make(type, {reference.text_to_binary(type, file("nd4j-tensorflow-ruleset.pbtxt")),
                       reference.text_to_binary(type, file("nd4j-onnx-ruleset.pbtxt"))});
  };

  if (name == "transformer-args") {
    const char* type = "org.nd4j.ir.TransformerArgs";
    return make(type, reference.extract(type, {rule_sets()}));
  }
  if (name == "rule-sets") return rule_sets();
  if (name == "object-graphs") {
    return make("tensorflow.TrackableObjectGraph",
                {file("objgraph-keras.binpb"), file("objgraph-keras-2020.binpb")});
  }
  if (name == "tensor-descriptions") {
    const char* type = "tensorflow.TensorDescription";
    const char* trace = "tensorflow.StepStats";
    const std::string steps = reference.text_to_binary(trace, file("stepstats-gradckpt.pbtxt"));
    const Workload runs = make("tensorflow.RunMetadata", {file("runmeta-tfprof.binpb")});
    return make(type, reference.extract(type, {runs, make(trace, {steps})}));
  }
  if (name == "examples") {
    Records records = read_records(sources.data / "taxi.tfrecord.gz", "tfrecord");
    records.resize(std::min<std::size_t>(records.size(), 1000));
    return make("tensorflow.Example", std::move(records));
  }
  if (name == "graph") return make("tensorflow.GraphDef", {file("graphdef-taxi.binpb")});
  if (name == "message1") {
    return make("benchmarks.proto2.GoogleMessage1", {file("google-message1.binpb")});
  }
  if (name == "message2") {
    return make("benchmarks.proto2.GoogleMessage2", {file("google-message2.binpb")});
  }
  if (name == "onnx") return make("onnx.ModelProto", onnx_models(sources.onnx_models));
  if (name == "descriptors") {
    return make("google.protobuf.FileDescriptorSet", {read_file(sources.descriptors)});
  }
  if (name == "flat-taxi") {
    return flat_taxi(standard_workload("examples", sources, reference), reference);
  }
  if (name == "packed-varints") return packed_varints(reference);
  throw std::runtime_error("no workload named " + name);
}

Workload own_workload(const std::string& type, std::string_view framing,
                      const std::vector<std::string>& files) {
  Records records;
  for (const std::string& file : files) {
    for (std::string& record : read_records(file, framing)) records.push_back(std::move(record));
  }
  return {type, type, {std::move(records)}};
}

}  // namespace dynmsg::bench
