#include <fmt/format.h>

#include "args/options.hpp"
#include "io/distinct_records.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

int uniq(Context& context) {
  const Arguments& arguments = context.arguments();
  const bool counts = arguments.has("count");
  if (counts && (arguments.has("to") || arguments.has("to-framing"))) {
    usage_error("--count writes no records, so --to and --to-framing do not apply");
  }
  const CompareOptions options = compare_options(arguments);
  DynamicMessage message(context.type());
  Inputs inputs(context, arguments.operands);
  Output& output = counts ? context.output() : context.record_output(inputs);

  DistinctRecords seen;
  std::uint64_t records = 0;
  while (inputs.read(message)) {
    ++records;
    if (!seen.insert(message.hash(options), message.canonical_bytes(options)) || counts) continue;
    if (inputs.format() == Format::binpb && output.format() == Format::binpb) {
      output.write_encoded(inputs.record().bytes);
    } else {
      output.write(message, inputs.record());
    }
  }
  if (counts) {
    output.print(fmt::format("{}, {} distinct, {}\n", counted(records, "record"), seen.size(),
                             counted(records - seen.size(), "duplicate")));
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
