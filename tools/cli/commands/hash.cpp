#include <dynmsg/diagnostics.hpp>

#include "args/options.hpp"
#include "io/shares.hpp"

namespace dynmsg::cli {
namespace {

class HashShare : public Share {
 public:
  HashShare(const MessageType& type, const CompareOptions& options, Output& output)
      : Share(type), options_(options), output_(output) {}

  void work(const InputRecord& record) override {
    decode(record);
    output_.print(message.fingerprint(options_).to_string() + "  " + terminal_safe(record.name()) +
                  '\n');
  }

 private:
  CompareOptions options_;
  Output& output_;
};

int hash(Context& context) {
  const CompareOptions options = compare_options(context.arguments());
  Inputs inputs(context, context.arguments().operands);
  const MessageType type = context.type();
  share_out(context, inputs,
            [&](Output& output) { return std::make_unique<HashShare>(type, options, output); });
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
