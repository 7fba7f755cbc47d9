#include "args/help.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace dynmsg::cli {
namespace {

constexpr std::size_t page_width = 80;

// Goes on in the last line of `out`, which must be `indent` wide so far.
void append_wrapped(std::string& out, std::string_view text, std::size_t indent) {
  const std::size_t room = page_width - indent;
  while (true) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room) end = std::min({text.rfind(' ', room), text.find(' ', room), end});
    out += text.substr(0, end);
    out += '\n';
    if (end + 1 >= text.size()) return;
    text.remove_prefix(end + 1);
    out.append(indent, ' ');
  }
}

void append_row(std::string& out, std::string_view term, std::string_view text,
                std::size_t column) {
  out += fmt::format("  {:{}}", term, column - 2);
  if (term.size() + 4 > column) out += fmt::format("\n{:{}}", "", column);
  append_wrapped(out, text, column);
}

void append_option(std::string& out, const Option& option) {
  constexpr std::size_t column = 31;
  std::string term = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "    ";
  term += fmt::format("--{}{}{}", option.name, option.value.empty() ? "" : " ", option.value);
  append_row(out, term, option_help(option), column);
}

}  // namespace

Option help_option() { return {"help", 'h', "", "print this help"}; }

std::string option_help(const Option& option) {
  std::string text(option.help);
  if (!option.choices.empty()) {
    text.insert(std::min(text.find(" (default"), text.size()),
                fmt::format(": {}", fmt::join(option.choices, ", ")));
  }
  if (option.repeats) text += "; may be repeated";
  return text;
}

std::string program_help(const std::vector<Command>& commands) {
  constexpr std::size_t column = 14;
  std::string out;
  append_wrapped(out, fmt::format("dynmsg: {}", program_summary), 0);
  out += fmt::format("\nUsage: dynmsg {}\n\nCommands:\n", program_usage);
  for (const Command& command : commands) append_row(out, command.name, command.summary, column);
  return out +
         "\nExamples:\n"
         "  dynmsg describe -s library.proto\n"
         "  dynmsg show -s library.proto -t Shelf shelf.binpb\n"
         "  dynmsg convert -t Example train.tfrecord.gz -o train.jsonl\n\n"
         "`dynmsg COMMAND --help` explains a command, and `dynmsg --version` prints the\n"
         "version. Exit status 0: done, or the same; 1: a difference or finding;\n"
         "2: trouble.\n";
}

std::string command_help(const Command& command) {
  std::string out;
  append_wrapped(out, fmt::format("dynmsg {}: {}", command.name, command.summary), 0);
  out += fmt::format("\nUsage: dynmsg {} [OPTIONS] {}\n", command.name, command.operands);
  if (!command.description.empty()) {
    out += '\n';
    append_wrapped(out, command.description, 0);
  }
  if (!command.examples.empty()) out += "\nExamples:\n";
  for (const Example& example : command.examples) {
    out += fmt::format("  # {}\n  {}\n", example.purpose, example.command_line);
  }
  out += "\nOptions:\n";
  for (const Option& option : command.options) append_option(out, option);
  append_option(out, help_option());
  return out;
}

}  // namespace dynmsg::cli
