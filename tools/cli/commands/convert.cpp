#include "args/options.hpp"
#include "hints/advice.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

bool must_rewrite(const Arguments& arguments) {
  return arguments.has("canonical") || arguments.has("ignore-unknown-fields");
}

class ConvertJob : public CommandJob {
 public:
  ConvertJob(const JobSetup& setup, const Arguments& arguments)
      : CommandJob(setup),
        rewrites_(must_rewrite(arguments)),
        drops_unknown_(arguments.has("ignore-unknown-fields")),
        output_(output()) {
    output_.assume_complete();
  }

 private:
  void work(const ScanRecord& record) override {
    decode(record);
    // Binary records keep their bytes unless the user can only have meant to rewrite them.
    const bool is_binary = record.format == Format::binpb && output_.format() == Format::binpb;
    const bool is_stream =
        record.framing != Framing::single || output_.framing() != Framing::single;
    if (is_binary && is_stream && !rewrites_) return output_.write_encoded(record.bytes);
    if (drops_unknown_) message.discard_unknown_fields();
    output_.write(message, record);
  }

  bool rewrites_;
  bool drops_unknown_;
  Output& output_;
};

int convert(Context& context) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("unpack-any") && !arguments.has("canonical")) {
    usage_error("--unpack-any works only with --canonical");
  }
  Inputs inputs(context, arguments.operands);
  Output& output = context.record_output(inputs);
  if (arguments.has("canonical") && output.format() != Format::binpb) {
    usage_error("--canonical writes binpb, not " + std::string(to_string(output.format())),
                "add --to binpb");
  }
  if (context.has_type()) {
    run_jobs(context, inputs,
             [&](const JobSetup& setup) { return std::make_unique<ConvertJob>(setup, arguments); });
    return exit_done;
  }
  while (inputs.next()) {
    // Without a type records can only be copied, and asking for it tells the user so.
    if (inputs.format() != output.format() || must_rewrite(arguments)) {
      static_cast<void>(context.type());
    }
    const ScanRecord& record = inputs.record();
    if (output.framing() != Framing::single && !arguments.has("framing")) {
      const auto doubt = doubt_about_framing(record.bytes, record.format, record.framing);
      if (doubt) context.warn(record.place(*doubt));
    }
    output.write_encoded(record.bytes);
  }
  return exit_done;
}

}  // namespace

Command convert_command() {
  return {
      .name = "convert",
      .summary = "rewrite records in another format, framing or compression",
      .operands = "[FILE...]",
      .description =
          "Writes the records of all files as one output. Several records become lines in json "
          "and txtpb; in binpb they keep their framing, or become delimited.\n\n"
          "A change of framing or compression alone copies each record's bytes as they are. It "
          "needs no type; given one, it also checks that each record parses. "
          "--unpack-any needs --canonical.",
      .examples = {{"binary to JSON",
                    "dynmsg convert -s library.proto -t Shelf --to json shelf.binpb"},
                   {"the output's name tells its format, framing and compression",
                    "dynmsg convert -t Example train.tfrecord -o train.jsonl.gz"},
                   {"another framing, with no type",
                    "dynmsg convert --to-framing delimited train.tfrecord -o train.bin"}},
      .options = join({type_flags(),
                       record_output_flags(),
                       {{"canonical", 0, "", "write the one encoding that equal messages share"}},
                       compare_flags(),
                       range_flags(),
                       input_flags()}),
      .run = convert,
  };
}

}  // namespace dynmsg::cli
