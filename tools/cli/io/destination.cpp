#include "io/destination.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "args/options.hpp"

namespace dynmsg::cli {
namespace {

/// What a file's name may mean for a command's text, besides nothing and what its `--to` offers.
constexpr auto listing_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"get", "CSV"},
    {"get", "TSV"},
    {"hash", "CSV"},
    {"hash", "TSV"},
    {"report", "HTML"},
});

/// The values of `--to` that a name can stand for.
constexpr auto named_choices = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"json", "json"},
    {".proto source", "proto"},
    {"CSV", "csv"},
    {"TSV", "tsv"},
});

std::string output_path(const Arguments& arguments) {
  return arguments.value("output").value_or("");
}

// Empty for a name with no known meaning.
std::string_view meaning_of(const std::string& path) {
  const FileFormat named = file_format_of(path);
  if (!named.format || named.framing == Framing::mcap) return foreign_format_of(path).format;
  if (named.framing == Framing::lines) return "JSON Lines";
  return named.framing == Framing::single ? to_string(*named.format)
                                          : to_string(named.framing.value_or(Framing::single));
}

[[noreturn]] void refuse_output(const Arguments& arguments, std::string message, std::string hint) {
  throw Exception({ErrorCode::invalid_argument,
                   std::move(message),
                   {.file = output_path(arguments)},
                   std::move(hint)});
}

Compression chosen_compression(const Arguments& arguments,
                               const std::optional<DetectedFormat>& in_place) {
  if (const auto given = output_format(arguments, {}).compression) return *given;
  if (in_place) return in_place->compression;
  const std::string_view foreign = foreign_format_of(output_path(arguments)).compression;
  if (!foreign.empty()) {
    refuse_output(arguments, fmt::format("the name means {}, which dynmsg does not write", foreign),
                  "end it in .gz or .zst, or pipe the output through that compressor");
  }
  return output_format(arguments).compression.value_or(Compression::none);
}

// Flags that change one of format and framing leave the other open, unless the two go together.
FileFormat kept_in_place(const Arguments& arguments, const DetectedFormat& file) {
  const FileFormat given = output_format(arguments, {});
  const bool same_format = given.format.value_or(file.format) == file.format;
  if (same_format && file.grpc_web && !given.framing) {
    refuse_output(arguments,
                  "a gRPC-Web reply cannot be edited in place, as only plain gRPC is written",
                  "write to another file, or give --to-framing grpc");
  }
  if (same_format && given.framing.value_or(file.framing) == file.framing) {
    return {file.format, file.framing};
  }
  FileFormat chosen = output_format(arguments);
  if (!given.format) {
    const bool carries = given.framing == Framing::single ||
                         (given.framing == Framing::lines && file.format != Format::binpb);
    chosen.format = carries ? std::optional(file.format) : std::nullopt;
  }
  return chosen;
}

Format format_for(Framing framing, Format input) {
  if (framing == Framing::single) return input;
  if (framing == Framing::lines) return input == Format::binpb ? Format::json : input;
  return framing == Framing::array ? Format::json : Format::binpb;
}

Framing framing_for(Format format, bool format_follows_input, const RecordOrigin& origin) {
  if (!origin.several) return Framing::single;
  // Whoever asks for json or binpb means the plain form, not an array or base64.
  if (format_follows_input && !is_binary(origin.framing) && origin.framing != Framing::single &&
      origin.framing != Framing::lines) {
    return origin.framing;
  }
  if (format != Format::binpb) return Framing::lines;
  return is_binary(origin.framing) ? origin.framing : Framing::delimited;
}

bool show_writes(const Arguments& arguments, Format format, Framing framing) {
  const bool as_json = output_format(arguments).format == Format::json;
  if (format != (as_json ? Format::json : Format::txtpb)) return false;
  return framing == Framing::single ||
         (as_json && framing == Framing::lines && arguments.count("indent") == 0U);
}

bool names_descriptor_set(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension().string();
  return file_format_of(path).format == Format::binpb ||
         ::strcasecmp(extension.c_str(), ".desc") == 0 ||
         ::strcasecmp(extension.c_str(), ".protoset") == 0;
}

std::string_view suitable_extensions(std::string_view command) {
  if (command == "select") return ".csv, .tsv or .jsonl";
  return command == "report" ? ".html" : ".txt";
}

void check_listing_name(std::string_view command, const Arguments& arguments) {
  const std::string path = output_path(arguments);
  const FileFormat named = file_format_of(path);
  if (command == "describe" && names_descriptor_set(path)) {
    refuse_output(arguments, "describe writes text, but the name means a descriptor set",
                  "dynmsg compile writes a descriptor set");
  }
  const std::string_view meaning = meaning_of(path);
  if (meaning.empty()) return;
  if (std::count(listing_names.begin(), listing_names.end(), std::pair(command, meaning)) > 0)
    return;
  if (command == "show" && named.format && named.framing &&
      show_writes(arguments, *named.format, *named.framing)) {
    return;
  }
  refuse_output(
      arguments,
      fmt::format("the name means {}, which is not what this {} writes", meaning, command),
      command == "show" && named.format
          ? "dynmsg convert writes records"
          : fmt::format("choose another name, such as one in {}", suitable_extensions(command)));
}

}  // namespace

bool is_binary(Framing framing) {
  return framing == Framing::delimited || framing == Framing::tfrecord ||
         framing == Framing::grpc || framing == Framing::be32;
}

bool is_binary(Format format, Framing framing) {
  if (framing == Framing::base64 || framing == Framing::hex) return false;
  return format == Format::binpb || is_binary(framing);
}

void add_options_implied_by_output(const Command& command, Arguments& arguments) {
  const std::string_view meaning = meaning_of(output_path(arguments));
  if (command.name == "show" && meaning == "JSON Lines") arguments.given.insert({"indent", {"0"}});
  // Its JSON is always lines.
  if (command.name == "select" && meaning == "json") return;
  if (command.name == "select" && meaning == "JSON Lines") arguments.given.insert({"to", {"json"}});
  for (const Option& option : command.options) {
    const auto offers = [&](std::string_view choice) {
      return std::count(option.choices.begin(), option.choices.end(), choice) > 0;
    };
    // A command that writes messages reads the name itself.
    if (option.name != "to" || offers("txtpb")) continue;
    for (const auto& [name, choice] : named_choices) {
      if (name == meaning && offers(choice)) arguments.given.insert({"to", {std::string(choice)}});
    }
  }
}

FileFormat record_format(const Arguments& arguments, const RecordOrigin& origin,
                         const std::optional<DetectedFormat>& in_place) {
  FileFormat chosen = in_place ? kept_in_place(arguments, *in_place) : output_format(arguments);
  if (chosen.framing == Framing::mcap) {
    refuse_output(arguments, "the name means MCAP, which dynmsg reads but does not write",
                  "end it in .delimited, .jsonl, .tfrecord or the like");
  }
  const std::string_view foreign = foreign_format_of(output_path(arguments)).format;
  if (!foreign.empty() && !chosen.format && !chosen.framing) {
    refuse_output(
        arguments, fmt::format("the name means {}, which this command does not write", foreign),
        "end it in .binpb, .jsonl, .tfrecord or the like, or say what to write with --to");
  }
  chosen.compression = chosen_compression(arguments, in_place);
  // `.json` is the name of an array too.
  const bool may_be_array = chosen.format == Format::json && chosen.framing == Framing::single &&
                            !arguments.has("to-framing") && !in_place;
  if (may_be_array && origin.framing == Framing::array) chosen.framing = Framing::array;

  const Format format =
      chosen.format.value_or(format_for(chosen.framing.value_or(Framing::single), origin.format));
  if (!chosen.framing) chosen.framing = framing_for(format, !chosen.format, origin);
  chosen.format = format;
  if (chosen.framing == Framing::array && format != Format::json) {
    usage_error(fmt::format("an array holds json, not {}", to_string(format)), "add --to json");
  }
  return chosen;
}

FileFormat listing_format(std::string_view command, const Arguments& arguments,
                          const std::optional<DetectedFormat>& in_place) {
  const bool is_explicit = arguments.has("to") || arguments.has("raw");
  if (in_place) {
    const bool rewrites_records =
        command == "show" && arguments.has("type") &&
        (is_explicit || show_writes(arguments, in_place->format, in_place->framing));
    if (!rewrites_records && !arguments.has("raw")) {
      refuse_output(
          arguments,
          fmt::format("the output is also an input, and the text of {} would replace its records",
                      command),
          "write to another file");
    }
  } else if (!is_explicit) {
    check_listing_name(command, arguments);
  }
  return {.compression = chosen_compression(arguments, in_place)};
}

bool listing_is_one_message(std::string_view command, const Arguments& arguments) {
  // A `--to` that only repeats what the name says does not overrule it.
  const FileFormat named = file_format_of(output_path(arguments));
  return command == "show" && arguments.has("type") && named.framing == Framing::single &&
         output_format(arguments).format == named.format;
}

}  // namespace dynmsg::cli
