#include <array>
#include <string>
#include <string_view>

#include "args/options.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

class HashJob : public CommandJob {
 public:
  HashJob(const JobSetup& setup, const CompareOptions& options)
      : CommandJob(setup), options_(options) {}

 private:
  void work(const ScanRecord& record) override {
    constexpr std::string_view digits = "0123456789abcdef";
    decode(record);
    const Fingerprint fingerprint = message.fingerprint(options_);
    std::array<char, 2 * sizeof fingerprint.bytes + 2> start{};
    char* at = start.data();
    for (const std::uint8_t byte : fingerprint.bytes) {
      *at++ = digits[byte >> 4];
      *at++ = digits[byte & 0xf];
    }
    at[0] = at[1] = ' ';
    lines_.append(start.data(), start.size());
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
