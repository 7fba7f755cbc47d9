#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <dynmsg/diagnostics.hpp>

#include "args/arguments.hpp"

namespace dynmsg::cli {
namespace {

std::string see_help(const Command& command) {
  return fmt::format("see dynmsg {} --help", command.name);
}

const CLI::Option* declare(CLI::App& app, const Option& option) {
  std::string names = fmt::format("--{}", option.name);
  if (option.letter != 0) names += fmt::format(",-{}", option.letter);
  if (option.value.empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->take_all();
}

void check_values(const Option& option, const std::vector<std::string>& values) {
  if (option.value.empty()) return;
  if (values.size() > 1 && !option.repeats) {
    usage_error(fmt::format("--{} is given more than once", option.name));
  }
  const auto& choices = option.choices;
  for (const std::string& value : values) {
    if (choices.empty() || std::count(choices.begin(), choices.end(), value) > 0) continue;
    usage_error(fmt::format("--{} takes one of {}, not \"{}\"", option.name,
                            fmt::join(choices, ", "), value),
                spelling_hint(value, choices));
  }
}

[[noreturn]] void refuse_option(const Command& command, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  std::vector<std::string> names;
  names.reserve(command.options.size());
  for (const Option& option : command.options) names.push_back(fmt::format("--{}", option.name));
  const std::string hint = spelling_hint(name, {names.begin(), names.end()});
  usage_error(fmt::format("{} has no option {}", command.name, name),
              hint.empty() ? see_help(command) : hint);
}

void check_operands(const Command& command, std::size_t count) {
  if (count >= command.min_operands && count <= command.max_operands) return;
  usage_error(
      fmt::format("too {} arguments: the form is dynmsg {} [OPTIONS] {}",
                  count < command.min_operands ? "few" : "many", command.name, command.operands),
      see_help(command));
}

}  // namespace

Arguments parse_arguments(const Command& command, std::vector<std::string> words) {
  const auto mark = std::find(words.begin(), words.end(), "--");
  const std::vector<std::string> after_mark(mark == words.end() ? mark : mark + 1, words.end());
  words.erase(mark, words.end());

  CLI::App app;
  // Operands are taken as extras, since CLI11 would split a positional of the form "[a,b]".
  app.allow_extras();
  std::vector<const CLI::Option*> declared;
  declared.reserve(command.options.size());
  for (const Option& option : command.options) declared.push_back(declare(app, option));

  Arguments arguments;
  try {
    std::reverse(words.begin(), words.end());
    app.parse(std::move(words));
  } catch (const CLI::CallForHelp&) {
    arguments.given["help"];
    return arguments;
  } catch (const CLI::ParseError& error) {
    usage_error(error.what(), see_help(command));
  }

  arguments.operands = app.remaining();
  for (const std::string& word : arguments.operands) {
    if (word.size() > 1 && word.front() == '-') refuse_option(command, word);
  }
  arguments.operands.insert(arguments.operands.end(), after_mark.begin(), after_mark.end());
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (declared[i]->count() == 0) continue;
    check_values(command.options[i], declared[i]->results());
    arguments.given.emplace(command.options[i].name, declared[i]->results());
  }
  check_operands(command, arguments.operands.size());
  return arguments;
}

}  // namespace dynmsg::cli
