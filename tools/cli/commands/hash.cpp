#include <array>
#include <cstring>
#include <string>
#include <string_view>

#include "args/options.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

constexpr auto hex_pairs = [] {
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<std::array<char, 2>, 256> pairs{};
  for (std::size_t byte = 0; byte < pairs.size(); ++byte) {
    pairs[byte] = {digits[byte >> 4], digits[byte & 0xf]};
  }
  return pairs;
}();

class HashJob : public CommandJob {
 public:
  HashJob(const JobSetup& setup, const CompareOptions& options)
      : CommandJob(setup), options_(options) {}

 private:
  void work(const ScanRecord& record) override {
    decode(record);
    const Fingerprint fingerprint = message.fingerprint(options_);
    // In place, since a copy would have to wait for each digit to be stored.
    const std::size_t start = lines_.size();
    lines_.resize(start + 2 * sizeof fingerprint.bytes + 2, ' ');
    char* at = lines_.data() + start;
    for (const std::uint8_t byte : fingerprint.bytes) {
      std::memcpy(at, hex_pairs[byte].data(), 2);
      at += 2;
    }
    append_name(lines_, record);
    lines_ += '\n';
  }

  void merge() override {
    output().print(lines_);
    lines_.clear();
  }

  CompareOptions options_;
  std::string lines_;
};

int hash(Context& context) {
  const CompareOptions options = compare_options(context.arguments());
  Inputs inputs(context, context.arguments().operands, any_types);
  run_jobs(context, inputs,
           [&](const JobSetup& setup) { return std::make_unique<HashJob>(setup, options); });
  return exit_done;
}

}  // namespace

Command hash_command() {
  return {
      .name = "hash",
      .summary = "print the fingerprint of each record",
      .operands = "[FILE...]",
      .description =
          "Prints a line for each record: its fingerprint, two spaces, and its name, which is the "
          "file's, with a colon and the record's number for a stream. Equal messages have equal "
          "fingerprints, whatever their format or the order of their fields and map entries.",
      .examples = {{"the same message in two formats",
                    "dynmsg hash -s library.proto -t Shelf shelf.binpb shelf.txtpb"},
                   {"the first 1000 records of a stream",
                    "dynmsg hash -t Example --limit 1000 train.tfrecord.gz"}},
      .options =
          join({type_flags(), compare_flags(), output_flags(), range_flags(), input_flags()}),
      .run = hash,
  };
}

}  // namespace dynmsg::cli
