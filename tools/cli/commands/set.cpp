#include <fmt/format.h>

#include <dynmsg/path.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

struct Edit {
  Path path;
  std::optional<std::string> value;  ///< None to clear.
  std::uint64_t places = 0;
};

/// Where the `=` of PATH=VALUE is. A quoted key may hold any character, and otherwise a slash
/// before it marks a file.
std::optional<std::size_t> equals_sign(std::string_view word) {
  char open_quote = 0;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const char c = word[at];
    if (open_quote != 0) {
      if (c == '\\') ++at;
      if (c == open_quote) open_quote = 0;
    } else if (c == '"' || c == '\'') {
      open_quote = c;
    } else if (c == '=') {
      return at;
    } else if (c == '/') {
      break;
    }
  }
  return std::nullopt;
}

/// Takes the assignments off the front of `operands`.
std::vector<Edit> take_edits(const Arguments& arguments, const MessageType& type,
                             std::span<const std::string>& operands) {
  std::vector<Edit> edits;
  for (const std::string& path : arguments.values("clear")) {
    edits.push_back({Path::compile(type, path).value(), std::nullopt});
  }
  for (; !operands.empty(); operands = operands.subspan(1)) {
    const std::string& word = operands.front();
    const auto at = equals_sign(word);
    if (!at) break;
    edits.push_back({Path::compile(type, word.substr(0, *at)).value(), word.substr(*at + 1)});
  }
  if (edits.empty()) {
    usage_error("nothing to change", "give PATH=VALUE before the files, or --clear PATH");
  }
  return edits;
}

int set(Context& context) {
  DynamicMessage message(context.type());
  std::span<const std::string> operands = context.arguments().operands;
  std::vector<Edit> edits = take_edits(context.arguments(), message.type(), operands);
  Inputs inputs(context, operands);
  Output& output = context.record_output(inputs);
  while (inputs.read(message)) {
    bool changed = false;
    for (Edit& edit : edits) {
      const Result<std::size_t> places =
          edit.value ? edit.path.set_text(message, *edit.value) : edit.path.clear(message);
      if (!places) throw Exception(inputs.locate(places.error()));
      edit.places += *places;
      changed = changed || *places > 0;
    }
    if (!changed && inputs.format() == Format::binpb && output.format() == Format::binpb) {
      output.write_encoded(inputs.record().bytes);
    } else {
      output.write(message, inputs.record());
    }
  }
  for (const Edit& edit : edits) {
    if (!edit.value || edit.places > 0) continue;
    context.warn({ErrorCode::not_found, fmt::format("{} found nothing to set", edit.path.text())});
  }
  return exit_done;
}

}  // namespace

Command set_command() {
  return {
      .name = "set",
      .summary = "set or clear the values at paths",
      .operands = "PATH=VALUE... [FILE...]",
      .description =
          "Writes each record with the edits made: first each --clear, then the assignments from "
          "left to right. All other fields are kept, unknown ones too, but not the comments and "
          "layout of text. To edit a file in place, give its name to -o as well.\n\n"
          "Paths are as for get, and list[+] adds an element. Missing submessages and map entries "
          "are made on the way. A value is in the text format, such as 3, FICTION, { year: 1818 } "
          "or [1, 2]; a string is taken as it stands unless it starts with a double quote.",
      .examples = {{"change a file in place",
                    "dynmsg set -s library.proto -t Shelf name=Gothic shelf.binpb -o shelf.binpb"},
                   {"add an element and a map entry",
                    "dynmsg set -s library.proto -t Shelf 'books[+].title=Emma' "
                    "'books[-1].copies[\"central\"]=2' shelf.txtpb"},
                   {"remove a field wherever it is",
                    "dynmsg set -s library.proto -t Shelf --clear ..copies shelf.txtpb"}},
      .options = join({type_flags(),
                       {{.name = "clear",
                         .value = "PATH",
                         .help = "unset the fields, or remove the elements, at PATH",
                         .repeats = true}},
                       record_output_flags(),
                       range_flags(),
                       input_flags()}),
      .run = set,
  };
}

}  // namespace dynmsg::cli
