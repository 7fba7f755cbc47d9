#include <algorithm>

#include <fmt/format.h>

#include <dynmsg/path.hpp>
#include <dynmsg/text_document.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

struct Edit {
  Path path;
  std::optional<std::string> value;  ///< None to clear.
  std::uint64_t places = 0;
  bool has_warned = false;  ///< Of an `Any` that it skipped.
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

std::vector<Edit> compile_edits(const Arguments& arguments, const MessageType& type,
                                std::span<const std::string> assignments) {
  const PathOptions options{arguments.has("unpack-any"), decode_options(arguments).limits};
  std::vector<Edit> edits;
  for (const std::string& path : arguments.values("clear")) {
    edits.push_back({Path::compile(type, path, options).value(), std::nullopt});
  }
  for (const std::string& word : assignments) {
    const auto at = equals_sign(word);
    edits.push_back(
        {Path::compile(type, word.substr(0, *at), options).value(), word.substr(*at + 1)});
  }
  return edits;
}

/// A value that an empty message refuses as well is at fault, and not the record.
Error locate_failure(const Edit& edit, const Error& error, const Inputs& inputs) {
  DynamicMessage empty(edit.path.type());
  const Result<std::size_t> again = edit.value ? edit.path.set_text(empty, *edit.value) : 0;
  const bool lacks_element = error.code() == ErrorCode::out_of_range && !error.hint().empty();
  if (again || lacks_element || again.error().message() != error.message()) {
    return inputs.locate(error);
  }
  return {error.code(), fmt::format("in the new value: {}", error.message()), error.place(),
          error.hint()};
}

/// Has `make` make each edit of the message, and returns whether any found a place.
template <class Make>
bool make_edits(Context& context, const Inputs& inputs, std::vector<Edit>& edits,
                const DynamicMessage& message, Make make) {
  bool changed = false;
  for (Edit& edit : edits) {
    if (const auto skipped = edit.has_warned ? std::nullopt : edit.path.skipped_any(message)) {
      edit.has_warned = true;
      context.warn(inputs.locate(*skipped));
    }
    const Result<std::size_t> places = make(edit);
    if (!places) throw Exception(locate_failure(edit, places.error(), inputs));
    edit.places += *places;
    changed = changed || *places > 0;
  }
  return changed;
}

/// Whether the record is text that can be written in its own layout.
bool keeps_text(const Inputs& inputs, const Output& output) {
  if (inputs.format() != Format::txtpb || output.format() != Format::txtpb) return false;
  return (inputs.framing() == Framing::lines) == (output.framing() == Framing::lines);
}

void edit_text(Context& context, const Inputs& inputs, std::vector<Edit>& edits,
               const MessageType& type, Output& output) {
  const DecodeOptions options = decode_options(context.arguments());
  TextDocument document =
      TextDocument::parse(type, inputs.record().bytes, {options.allow_partial, options.limits})
          .value();
  make_edits(context, inputs, edits, document.message(), [&](const Edit& edit) {
    return edit.value ? document.set_text(edit.path, *edit.value) : document.clear(edit.path);
  });
  // This refuses a message that has lost a required field.
  static_cast<void>(output.encode(document.message(), Format::txtpb, inputs.record()));
  const std::string& text = document.text();
  // A line that had no field gets new ones on lines of their own.
  if (output.framing() == Framing::lines &&
      (text.empty() || text.find('\n') != std::string::npos)) {
    return output.write(document.message(), inputs.record());
  }
  output.write_encoded(text);
}

int set(Context& context) {
  const Arguments& arguments = context.arguments();
  const std::vector<std::string>& operands = arguments.operands;
  const auto first_file =
      std::ranges::find_if(operands, [](auto& word) { return !equals_sign(word); });
  if (first_file == operands.begin() && !arguments.has("clear")) {
    usage_error("nothing to change", "give PATH=VALUE before the files, or --clear PATH");
  }
  Inputs inputs(context, {first_file, operands.end()}, one_type, std::nullopt, Unmatched::keep);
  DynamicMessage message(inputs.type());
  std::vector<Edit> edits =
      compile_edits(arguments, message.type(), {operands.begin(), first_file});
  std::vector<Edit> no_edits;
  Output& output = context.record_output(inputs);
  while (inputs.read(message)) {
    std::vector<Edit>& chosen = inputs.matches() ? edits : no_edits;
    if (keeps_text(inputs, output)) {
      edit_text(context, inputs, chosen, message.type(), output);
      continue;
    }
    const bool changed = make_edits(context, inputs, chosen, message, [&](const Edit& edit) {
      return edit.value ? edit.path.set_text(message, *edit.value) : edit.path.try_clear(message);
    });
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
          "left to right. All other fields are kept, unknown ones too, and so are the comments, "
          "order and "
          "layout of text. To edit a file in place, give its name to -o as well.\n\n"
          "Paths are as for get, and list[+] adds an element. Missing submessages and map entries "
          "are made on the way. A value is in the text format, such as 3, FICTION, { year: 1818 } "
          "or [1, 2]; a string is taken as it stands unless it starts with a double quote. A "
          "well-known type also takes its JSON form, such as 2025-01-01T00:00:00Z or 1.5s.",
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
                         .repeats = true},
                        {"unpack-any", 0, "", "let paths go into the message in an Any"}},
                       record_output_flags(),
                       range_flags(),
                       {{"where", 0, "EXPR",
                         "edit only the records for which this CEL expression is true, and "
                         "write the others unchanged"}},
                       input_flags()}),
      .run = set,
  };
}

}  // namespace dynmsg::cli
