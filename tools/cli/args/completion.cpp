#include "args/completion.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "args/help.hpp"
#include "context.hpp"

namespace dynmsg::cli {
namespace {

/// The answer for a word that is no path.
struct Candidates {
  std::string_view typed;
  std::string lines = "words\n";

  void offer(std::string_view word, std::string_view description = {}) {
    if (word.starts_with(typed)) lines += fmt::format("{}\t{}\n", word, description);
  }
};

/// An option, with its value if the same word holds it.
struct OptionWord {
  const Option* option = nullptr;
  std::optional<std::string_view> value{};
};

OptionWord read_option(const Command& command, std::string_view word) {
  for (const Option& option : command.options) {
    if (word.substr(0, word.find('=')) == fmt::format("--{}", option.name)) {
      const std::size_t size = option.name.size() + 2;
      return {&option, word.size() > size ? std::optional(word.substr(size + 1)) : std::nullopt};
    }
    if (option.letter != 0 && word.starts_with(std::string{'-', option.letter})) {
      return {&option, word.size() > 2 ? std::optional(word.substr(2)) : std::nullopt};
    }
  }
  return {};
}

/// Full names, and suffixes that only one type has, from the schema that the line names so far.
std::string type_names(const Arguments& arguments, std::string_view typed) {
  Candidates candidates{typed};
  try {
    Context context(arguments);
    const Schema& schema = context.schema();
    for (const MessageType& type : schema.messages()) {
      std::string_view name = type.full_name();
      while (!name.starts_with(typed) && name.find('.') != std::string_view::npos) {
        name.remove_prefix(name.find('.') + 1);
      }
      if (name.starts_with(typed)) candidates.offer(schema.message(name) ? name : type.full_name());
    }
  } catch (const Exception&) {  // NOLINT(bugprone-empty-catch): running the line will report it.
  }
  return candidates.lines;
}

std::string values(const Option& option, const Arguments& arguments, std::string_view typed) {
  if (option.value == "FILE" || option.value == "SCHEMA") return "files\n";
  if (option.value == "DIR") return "folders\n";
  if (option.name == "type") return type_names(arguments, typed);
  Candidates candidates{typed};
  for (const std::string_view choice : option.choices) candidates.offer(choice);
  return candidates.lines;
}

std::string within(const Command& command, std::span<const std::string> earlier,
                   std::string_view typed) {
  Arguments arguments;
  const Option* awaiting_value = nullptr;
  bool options_ended = false;
  for (const std::string& word : earlier) {
    const OptionWord found =
        awaiting_value != nullptr ? OptionWord{awaiting_value, word} : read_option(command, word);
    awaiting_value = nullptr;
    if (found.option == nullptr) {
      options_ended = word == "--";
      if (options_ended) break;
    } else if (found.value) {
      arguments.given[std::string(found.option->name)].emplace_back(*found.value);
    } else if (!found.option->value.empty()) {
      awaiting_value = found.option;
    }
  }
  if (awaiting_value != nullptr) return values(*awaiting_value, arguments, typed);
  if (options_ended || !typed.starts_with('-')) {
    return command.operands == "[NAME]" ? type_names(arguments, typed) : "files\n";
  }
  if (const auto [option, value] = read_option(command, typed); value && typed.starts_with("--")) {
    return values(*option, arguments, *value);
  }
  Candidates candidates{typed};
  Options options = command.options;
  options.push_back(help_option());
  for (const Option& option : options) {
    candidates.offer(fmt::format("--{}", option.name), option.help);
  }
  return candidates.lines;
}

}  // namespace

std::string completions(const std::vector<Command>& commands, std::span<const std::string> words) {
  Candidates candidates{words.empty() ? std::string_view() : words.back()};
  if (words.size() <= 1 || (words.size() == 2 && (words[0] == "help" || words[0] == "--help"))) {
    for (const Command& command : commands) candidates.offer(command.name, command.summary);
    if (words.size() == 1 && candidates.typed.starts_with('-')) {
      candidates.offer("--help", "list the commands");
      candidates.offer("--version", "print the version");
    }
    return candidates.lines;
  }
  const auto command = std::ranges::find(commands, std::string_view(words[0]), &Command::name);
  if (command == commands.end()) return candidates.lines;
  return within(*command, words.subspan(1, words.size() - 2), words.back());
}

}  // namespace dynmsg::cli
