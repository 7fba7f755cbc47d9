#include "args/manual.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "args/help.hpp"

namespace dynmsg::cli {
namespace {

/// Keeps text from being read as a request, and keeps what is typed in a shell plain ASCII.
std::string escaped(std::string_view text) {
  std::string out = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '"': out += "\\(dq"; break;
      case '`': out += "\\(ga"; break;
      case '^': out += "\\(ha"; break;
      case '~': out += "\\(ti"; break;
      case '\n': out += "\n.br\n\\&"; break;
      default: out += letter;
    }
  }
  return out;
}

std::string paragraphs(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find("\n\n"), text.size());
    out += fmt::format(".PP\n{}\n", escaped(text.substr(0, end)));
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return out;
}

std::string long_name(const Option& option) {
  return fmt::format("\\fB\\-\\-{}\\fR", escaped(option.name));
}

std::string entry(const Option& option) {
  std::string term = long_name(option);
  if (option.letter != 0) term = fmt::format("\\fB\\-{}\\fR, {}", option.letter, term);
  if (!option.value.empty()) term += fmt::format(" \\fI{}\\fR", escaped(option.value));
  return fmt::format(".TP\n{}\n{}\n", term, escaped(option_help(option)));
}

bool contains(const Options& options, const Option& option) {
  return std::ranges::any_of(options,
                             [&](const Option& each) { return entry(each) == entry(option); });
}

/// Those that several commands define alike, one for each name.
Options shared_options(const std::vector<Command>& commands) {
  Options shared{help_option()};
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      if (std::ranges::count(shared, option.name, &Option::name) > 0) continue;
      const auto has_it = [&](const Command& other) { return contains(other.options, option); };
      if (std::ranges::count_if(commands, has_it) > 1) shared.push_back(option);
    }
  }
  return shared;
}

std::string section(const Command& command, const Options& shared) {
  std::string out = fmt::format(".SS \"dynmsg {} [OPTIONS] {}\"\n{}\n{}", escaped(command.name),
                                escaped(command.operands), escaped(command.summary),
                                paragraphs(command.description));
  std::string references;
  for (const Option& option : command.options) {
    if (contains(shared, option)) {
      references += (references.empty() ? "" : ", ") + long_name(option);
    } else {
      out += entry(option);
    }
  }
  if (!references.empty()) out += fmt::format(".PP\nShared options: {}\n", references);
  for (const Example& example : command.examples) {
    out += fmt::format(".PP\n.RS 4\n# {}\n.br\n{}\n.RE\n", escaped(example.purpose),
                       escaped(example.command_line));
  }
  return out;
}

constexpr std::string_view description = R"(.SH DESCRIPTION
A command reads its files in turn; \fB\-\fR or no file is standard input.
A file's extension tells its format, framing and compression.
Data goes to standard output, and all else to standard error.
)";

constexpr std::string_view ending = R"(.SH ENVIRONMENT
.TP
.B DYNMSG_SCHEMA_PATH
Colon-separated schemas to load, before the bundled ones, when there is no \fB\-s\fR.
.TP
.B DYNMSG_MACHINE_CODE
\fBnever\fR or \fBalways\fR. By default only large binary files are read by machine code.
.TP
.B NO_COLOR
If not empty, a terminal gets no colour.
.TP
.B TMPDIR
Where temporary files go.
.SH EXIT STATUS
.TP
.B 0
Done, or the same.
.TP
.B 1
A difference or a finding.
.TP
.B 2
Trouble.
.SH SEE ALSO
.BR protoc (1)
)";

}  // namespace

std::string manual_page(const std::vector<Command>& commands) {
  // No date, so that builds are reproducible; no hyphenation, so that options can be searched for.
  std::string out =
      ".TH DYNMSG 1 \"\" \"dynmsg " DYNMSG_VERSION "\"\n.nr HY 0\n.nh\n.ds AD l\n.ad l\n";
  out += fmt::format(".SH NAME\ndynmsg \\- {}\n", program_summary);
  out += fmt::format(".SH SYNOPSIS\n.B dynmsg\n{}\n.br\n.B dynmsg\n{}\n", escaped(program_usage),
                     escaped("--help | --version"));
  out += description;
  out += ".SH COMMANDS\n";
  const Options shared = shared_options(commands);
  for (const Command& command : commands) out += section(command, shared);
  out += ".SH SHARED OPTIONS\n";
  for (const Option& option : shared) out += entry(option);
  return out += ending;
}

}  // namespace dynmsg::cli
