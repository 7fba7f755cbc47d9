#include <algorithm>
#include <csignal>
#include <new>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "args/completion.hpp"
#include "args/help.hpp"
#include "args/manual.hpp"
#include "context.hpp"
#include "io/expressions.hpp"
#include "io/schema_input.hpp"

namespace dynmsg::cli {
namespace {

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  if (name.starts_with('-')) {
    usage_error(fmt::format("expected a command before {}", name), "see dynmsg --help");
  }
  const std::string hint = spelling_hint(name, names);
  usage_error(fmt::format("no command named \"{}\"", name),
              hint.empty() ? "see dynmsg --help" : hint);
}

int print(std::string_view text) {
  Context context({});
  context.output().print(text);
  context.finish();
  return exit_done;
}

int run(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    write_to_stderr(program_help(commands));
    return exit_trouble;
  }
  const std::string first = words.front();
  words.erase(words.begin());
  if (first == "--version" || first == "-V") return print("dynmsg " DYNMSG_VERSION "\n");
  if (first == "--man-page") return print(manual_page(commands));
  if (first == "--complete") return print(completions(commands, words));
  if (first == "--help" || first == "-h" || first == "help") {
    return print(words.empty() ? program_help(commands)
                               : command_help(find_command(commands, words.front())));
  }

  const Command& command = find_command(commands, first);
  Arguments arguments = parse_arguments(command, std::move(words));
  if (arguments.has("help")) return print(command_help(command));
  add_options_implied_by_output(command, arguments);
  Context context(std::move(arguments), command.name);
  context.read_text_headers(command);
  try {
    const int status = command.run(context);
    context.finish();
    return status;
  } catch (const std::bad_alloc&) {
    throw Exception({ErrorCode::limit_exceeded, "out of memory", context.interrupted_at()});
  }
}

}  // namespace
}  // namespace dynmsg::cli

int main(int argc, char** argv) {
  using namespace dynmsg;
  cli::reserve_standard_descriptors();
  // A closed pipe ends the program quietly, as it does other filters, whatever the parent set.
  // A limit on file size is an error like a full disk.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return cli::run({argv + std::min(argc, 1), argv + argc});
  } catch (const cli::SchemaException& exception) {
    exception.print();
  } catch (const cli::ExpressionFault& fault) {
    cli::print_error(fault.error());
    cli::write_to_stderr(fault.caret);
  } catch (const Exception& exception) {
    cli::print_error(exception.error());
  } catch (const std::bad_alloc&) {
    cli::write_to_stderr("error: out of memory\n");
  } catch (const std::exception& exception) {
    cli::print_error(Error(ErrorCode::io, exception.what()));
  }
  return cli::exit_trouble;
}
