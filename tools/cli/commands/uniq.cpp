#include <string>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/distinct.hpp>

#include "args/options.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

struct UniqState {
  EncodeOptions canonical;
  bool counts;
  DistinctRecords seen{};
  std::uint64_t records = 0;
};

/// Makes canonical bytes on any thread, and looks them up in input order.
class UniqJob : public CommandJob {
 public:
  UniqJob(const JobSetup& setup, UniqState& state) : CommandJob(setup), state_(state) {}

 private:
  struct Pending {
    ScanRecord record;
    std::size_t end;  // In `canonical_`.
  };

  void work(const ScanRecord& record) override {
    decode(record);
    append_encoded(canonical_, message, Format::binpb, state_.canonical).value();
    pending_.push_back({record, canonical_.size()});
    if (is_alone()) merge();
  }

  void merge() override {
    std::size_t start = 0;
    for (const auto& [record, end] : pending_) {
      const std::string_view bytes = std::string_view(canonical_).substr(start, end - start);
      start = end;
      ++state_.records;
      if (state_.seen.insert_canonical(bytes).value() && !state_.counts) write(record);
    }
    pending_.clear();
    canonical_.clear();
  }

  void write(const ScanRecord& record) {
    if (record.format == Format::binpb && output().format() == Format::binpb) {
      return output().write_encoded(record.bytes);
    }
    if (!is_alone()) decode_or_throw(record, message);
    output().write(message, record);
  }

  UniqState& state_;
  std::string canonical_;
  std::vector<Pending> pending_;
};

int uniq(Context& context) {
  const Arguments& arguments = context.arguments();
  const bool counts = arguments.has("count");
  if (counts && (arguments.has("to") || arguments.has("to-framing"))) {
    usage_error("--count writes no records, so --to and --to-framing do not apply");
  }
  UniqState state{{.allow_partial = true, .canonical = compare_options(arguments)}, counts};
  Inputs inputs(context, arguments.operands, one_type_name);
  Output& output = counts ? context.output() : context.record_output(inputs);
  // A record that is not copied must be written while its message is at hand.
  const bool copies = inputs.format() == Format::binpb && output.format() == Format::binpb;
  run_jobs(
      context, inputs,
      [&](const JobSetup& setup) { return std::make_unique<UniqJob>(setup, state); },
      counts || copies);
  if (counts) {
    output.print(fmt::format("{}, {} distinct, {}\n", counted(state.records, "record"),
                             state.seen.size(),
                             counted(state.records - state.seen.size(), "duplicate")));
  }
  return exit_done;
}

}  // namespace

Command uniq_command() {
  return {
      .name = "uniq",
      .summary = "drop records that equal an earlier one, or count them",
      .operands = "[FILE...]",
      .description =
          "Writes the first of each set of equal records, in the order read. They need not be "
          "neighbours or in one file, and the order of fields and map entries does not matter.\n\n"
          "The comparison is exact. Past 16 MiB, the distinct records wait in a temporary file in "
          "TMPDIR, so memory follows their number and not their size. A run that resumes from a "
          "token knows nothing of the records before it.",
      .examples = {{"drop duplicates", "dynmsg uniq -t Example rides.jsonl -o distinct.tfrecord"},
                   {"count them", "dynmsg uniq -t Example --count rides.jsonl"}},
      .options = join({type_flags(),
                       {{"count", 'c', "", "print only the numbers of records and duplicates"}},
                       compare_flags(),
                       record_output_flags(),
                       range_flags(),
                       input_flags()}),
      .run = uniq,
  };
}

}  // namespace dynmsg::cli
