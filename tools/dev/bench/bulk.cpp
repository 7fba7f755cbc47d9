// Parsing messages that are mostly one long run of numbers or text.

#include <cstring>
#include <random>
#include <stdexcept>

#include <dynmsg/dynmsg.hpp>

#include "tools/dev/bench/contest.hpp"
#include "tools/dev/bench/trial.hpp"

namespace dynmsg::bench {
namespace {

void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

std::string length_delimited(std::uint32_t number, std::string_view content) {
  std::string record;
  append_varint(record, number << 3 | 2);
  append_varint(record, content.size());
  return record += content;
}

/// A million varints, of which each length from 1 to `longest` bytes is equally likely.
std::string mixed_varints(int longest, int most_bits) {
  std::mt19937_64 random(1);
  std::string run;
  for (int count = 0; count < 1'000'000; ++count) {
    const int bits = std::min(7 * (1 + static_cast<int>(random() % longest)), most_bits);
    append_varint(run, (random() | std::uint64_t{1} << 63) >> (64 - bits));
  }
  return run;
}

/// A thousand strings of a thousand characters, which take one to four bytes.
std::string mixed_texts(std::uint32_t number) {
  constexpr std::array<std::string_view, 4> characters{"a", "\u00e9", "\u6f22", "\U0001f600"};
  std::mt19937_64 random(1);
  std::string records;
  for (int count = 0; count < 1000; ++count) {
    std::string text;
    for (int length = 0; length < 1000; ++length) text += characters.at(random() % 4);
    records += length_delimited(number, text);
  }
  return records;
}

}  // namespace

void measure_bulk(std::string_view descriptor_set, const Reference& reference) {
  constexpr const char* tensor_type = "tensorflow.TensorProto";
  const std::string block(std::size_t{64} << 20, '\x3c');
  const std::string floats = length_delimited(5, block);
  const std::string bytes = length_delimited(4, block);
  std::string copy = block;
  const auto plain_copy = [&] { std::memcpy(copy.data(), block.data(), block.size()); };

  DynamicMessage tensor(Schema::from_bytes(descriptor_set)->message(tensor_type).value());
  const auto parse_bytes = [&](bool borrow) {
    tensor.parse(bytes, {.borrow = borrow}).value();
    const auto content = tensor.get<std::string_view>("tensor_content");
    const bool in_place = content.data() + content.size() == bytes.data() + bytes.size();
    if (content.size() != block.size() || in_place != borrow) {
      throw std::runtime_error("the bytes are not where they should be");
    }
  };
  const auto parse_floats = [&] {
    tensor.parse(floats).value();
    if (tensor.list("float_val").size() != block.size() / sizeof(float)) {
      throw std::runtime_error("floats are missing");
    }
  };
  std::vector<Contest> contests{
      {"64 MiB of packed floats", parse_floats, "memcpy", {plain_copy}},
      {"64 MiB of bytes", [&] { parse_bytes(false); }, "memcpy", {plain_copy}},
      {"64 MiB of bytes, borrowed", [&] { parse_bytes(true); }, "memcpy", {plain_copy}}};

  const std::array<Workload, 3> workloads{{
      {"a million int32 of 1 to 5 bytes",
       tensor_type,
       {{{length_delimited(7, mixed_varints(5, 31))}}}},
      {"a million int64 of 1 to 10 bytes",
       tensor_type,
       {{{length_delimited(10, mixed_varints(10, 64))}}}},
      {"a million characters of 1 to 4 bytes", "tensorflow.NodeDef", {{{mixed_texts(3)}}}},
  }};
  std::vector<std::unique_ptr<Engine>> engines;
  for (const Workload& workload : workloads) {
    const auto job = [&](std::unique_ptr<Engine> made) -> std::function<void()> {
      constexpr Operation parse{"parse", Action::read};
      Engine* engine = engines.emplace_back(std::move(made)).get();
      verify({&workload, parse, "an engine", engine}, reference, *engine);
      return [=] { engine->pass(parse); };
    };
    contests.push_back(
        {workload.name,
         job(make_dynmsg(workload, descriptor_set)),
         "best peer",
         {job(make_upb(workload, descriptor_set)), job(make_generated(workload, Memory::arena)),
          job(make_generated(workload, Memory::heap))}});
  }
  hold_contests("bulk", contests);
}

}  // namespace dynmsg::bench
