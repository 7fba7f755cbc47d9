#include <cstdint>
#include <string>

#include <dynmsg/confluent.hpp>

#include "args/options.hpp"
#include "hints/advice.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

bool must_rewrite(const Arguments& arguments) {
  return arguments.has("canonical") || arguments.has("ignore-unknown-fields") ||
         wants_redaction(arguments);
}

/// What `--to-envelope` puts before each record. Empty without it.
std::string envelope_to_add(const Arguments& arguments, const Inputs& inputs, Format format) {
  if (!arguments.has("to-envelope")) return {};
  if (format != Format::binpb) {
    usage_error("--to-envelope writes binpb, not " + std::string(to_string(format)),
                "add --to binpb");
  }
  const auto id = static_cast<std::uint32_t>(arguments.count("schema-id").value_or(0));
  return make_confluent_header(id, inputs.type());
}

class ConvertJob : public CommandJob {
 public:
  ConvertJob(const JobSetup& setup, const Arguments& arguments, const std::string& envelope)
      : CommandJob(setup),
        enveloped_(envelope),
        envelope_size_(envelope.size()),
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
    if (is_binary && is_stream && !rewrites_) return write(record.bytes);
    if (drops_unknown_) message.discard_unknown_fields();
    if (envelope_size_ == 0) return output_.write(message, record);
    write(output_.encode(message, Format::binpb, record));
  }

  void write(std::string_view bytes) {
    if (envelope_size_ == 0) return output_.write_encoded(bytes);
    enveloped_.resize(envelope_size_);
    output_.write_encoded(enveloped_ += bytes);
  }

  std::string enveloped_;
  std::size_t envelope_size_;
  bool rewrites_;
  bool drops_unknown_;
  Output& output_;
};

int convert(Context& context) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("unpack-any") && !arguments.has("canonical")) {
    usage_error("--unpack-any works only with --canonical");
  }
  if (arguments.has("to-envelope") != arguments.has("schema-id")) {
    usage_error("--to-envelope and --schema-id work only together");
  }
  if (arguments.count("schema-id") > INT32_MAX) {
    usage_error("--schema-id takes at most " + std::to_string(INT32_MAX));
  }
  Inputs inputs(context, arguments.operands,
                arguments.has("to-envelope") ? one_type : Typing{.mixed = MixedTypes::one_name});
  Output& output = context.record_output(inputs);
  if (arguments.has("canonical") && output.format() != Format::binpb) {
    usage_error("--canonical writes binpb, not " + std::string(to_string(output.format())),
                "add --to binpb");
  }
  if (inputs.is_typed()) {
    const std::string envelope = envelope_to_add(arguments, inputs, output.format());
    run_jobs(context, inputs, [&](const JobSetup& setup) {
      return std::make_unique<ConvertJob>(setup, arguments, envelope);
    });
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
          "--unpack-any needs --canonical.\n\n"
          "--envelope strips each record's envelope, and --to-envelope adds one. Records that "
          "bring their own type must all have the same.",
      .examples = {{"binary to JSON",
                    "dynmsg convert -s library.proto -t Shelf --to json shelf.binpb"},
                   {"the output's name tells its format, framing and compression",
                    "dynmsg convert -t Example train.tfrecord -o train.jsonl.gz"},
                   {"another framing, with no type",
                    "dynmsg convert --to-framing delimited train.tfrecord -o train.bin"}},
      .options =
          join({type_flags(),
                record_output_flags(),
                {{"canonical", 0, "", "write the one encoding that equal messages share"},
                 {"to-envelope", 0, "NAME", "put this envelope around each record", {"confluent"}},
                 {"schema-id", 0, "N", "the id under which the type's file is registered"}},
                compare_flags(),
                redact_flags(),
                range_flags(),
                input_flags()}),
      .run = convert,
  };
}

}  // namespace dynmsg::cli
