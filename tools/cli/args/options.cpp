#include "args/options.hpp"

#include <algorithm>
#include <array>

namespace dynmsg::cli {
namespace {

constexpr std::array formats{Format::binpb, Format::json, Format::txtpb};
constexpr std::array written_framings{Framing::single, Framing::delimited, Framing::tfrecord,
                                      Framing::grpc,   Framing::lines,     Framing::array,
                                      Framing::be32,   Framing::base64,    Framing::hex};
constexpr std::array framings{
    Framing::single, Framing::delimited, Framing::tfrecord, Framing::grpc, Framing::lines,
    Framing::array,  Framing::be32,      Framing::base64,   Framing::hex,  Framing::mcap};
constexpr std::array compressions{Compression::none, Compression::gzip, Compression::zstd,
                                  Compression::zlib};

template <class Enum, std::size_t size>
std::vector<std::string_view> names_of(const std::array<Enum, size>& choices) {
  std::vector<std::string_view> names;
  names.reserve(size);
  for (const Enum choice : choices) names.push_back(to_string(choice));
  return names;
}

template <class Enum, std::size_t size>
void choose(std::optional<Enum>& target, const std::optional<std::string>& name,
            const std::array<Enum, size>& choices) {
  for (const Enum choice : choices) {
    if (name == to_string(choice)) target = choice;
  }
}

}  // namespace

Options join(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) {
    for (const Option& option : group) {
      std::erase_if(all, [&](const Option& earlier) { return earlier.name == option.name; });
      all.push_back(option);
    }
  }
  return all;
}

Options schema_flags() {
  return {
      {.name = "schema",
       .letter = 's',
       .value = "SCHEMA",
       .help = "a descriptor set (- for standard input), a .proto file, a folder, an MCAP log, a "
               "compiled program or grpc[s]://HOST:PORT (default: DYNMSG_SCHEMA_PATH, then the "
               "bundled schemas and protobuf's own)",
       .repeats = true},
      {.name = "import-path",
       .letter = 'I',
       .value = "DIR",
       .help = "where to look for the files that .proto sources import",
       .repeats = true},
      {.name = "header",
       .letter = 'H',
       .value = "HEADER",
       .help = "for gRPC servers: 'NAME: VALUE', or @FILE with one a line (default: "
               "DYNMSG_GRPC_HEADERS)",
       .repeats = true},
      {"timeout", 0, "TIME",
       "the deadline of a call or request to a server, or 0 for none (default: 30s)"},
      {"max-reply-size", 0, "SIZE", "refuse a larger reply from a server (default: 64MiB)"},
      {"tls-ca", 0, "FILE", "trust these certificates in place of the system's"},
      {"tls-cert", 0, "FILE", "the client's certificate"},
      {"tls-key", 0, "FILE", "its private key, unless that file has it"},
      {"tls-no-verify", 0, "", "accept any server's certificate"},
  };
}

Options type_flags() {
  return join(
      {schema_flags(),
       {{"type", 't', "TYPE", "the message type: its full name, or an unambiguous suffix"}}});
}

Options input_flags() {
  return {
      {"from", 0, "FORMAT", "the input's format (default: by extension, else binpb)",
       names_of(formats)},
      {"framing", 0, "FRAMING", "the input's framing (default: by extension, else single)",
       names_of(framings)},
      {"compression", 0, "METHOD",
       "the input's compression (default: by extension, else by its first bytes)",
       names_of(compressions)},
      {"envelope", 0, "NAME", "take each record's type from the envelope around it", {"confluent"}},
      {"registry", 0, "URL", "the schema registry that has the envelopes' schemas"},
      {"registry-auth-file", 0, "FILE", "its USER:PASSWORD (default: DYNMSG_REGISTRY_AUTH)"},
      {.name = "registry-header",
       .value = "HEADER",
       .help = "as --header, for the registry (default: DYNMSG_REGISTRY_HEADERS)",
       .repeats = true},
      {.name = "topic",
       .value = "TOPIC",
       .help = "of an MCAP log, read only this topic",
       .repeats = true},
      {"allow-partial", 0, "", "accept messages that lack required fields"},
      {"ignore-unknown-keys", 0, "",
       "in JSON input, skip keys and enum names that the schema lacks"},
      {"max-record-size", 0, "SIZE",
       "refuse a larger record, such as 50k or 16MiB (default: 2GiB)"},
      {"max-depth", 0, "N", "refuse deeper nesting (default: 100; at most 1000)"},
      {"max-memory", 0, "SIZE",
       "the memory that one message may take (default: 256MiB plus 64 times its size)"},
  };
}

Options undecoded_input_flags() {
  Options flags = input_flags();
  std::erase_if(flags, [](const Option& flag) {
    return flag.name == "allow-partial" || flag.name == "ignore-unknown-keys" ||
           flag.name == "max-memory";
  });
  return flags;
}

Options range_flags() {
  return {
      {"where", 0, "EXPR", "take only the records for which this CEL expression is true"},
      {"skip-errors", 0, "", "count and skip the records on which an expression fails"},
      {"skip", 0, "N", "leave out the first N records"},
      {"tail", 0, "N", "take only the last N records"},
      {"limit", 0, "N", "stop after N records, and print a resumption token on standard error"},
      {"resume-token", 0, "TOKEN", "go on after the record where --limit stopped"},
  };
}

Options output_flags() {
  return {
      {"output", 'o', "FILE", "write to FILE, which is replaced atomically and may be an input"}};
}

Options report_flags() {
  return join({{{"to", 0, "FORMAT", "the report's format (default: text)", {"text", "json"}}},
               output_flags()});
}

Options record_output_flags() {
  return join(
      {{{"to", 0, "FORMAT", "the output's format (default: by extension, else the input's)",
         names_of(formats)},
        {"to-framing", 0, "FRAMING",
         "the output's framing (default: by extension, else one that suits the input)",
         names_of(written_framings)},
        {"to-compression", 0, "METHOD",
         "the output's compression (default: by extension, else none)", names_of(compressions)}},
       output_flags(),
       json_flags()});
}

Options json_flags() {
  return {
      {"indent", 0, "N", "JSON: spaces for each level, or 0 for one line (default: 2)"},
      {"proto-names", 0, "", "JSON: keys as the schema spells them, not in lowerCamelCase"},
      {"enums-as-numbers", 0, "", "JSON: enum values by number"},
      {"print-defaults", 0, "", "JSON: also print zeros, and empty strings, lists and maps"},
  };
}

Options compare_flags() {
  return {
      {"ignore-unknown-fields", 0, "", "leave out fields that the schema does not know"},
      {"unpack-any", 0, "", "take an Any by the message in it, not by its bytes"},
  };
}

Options redact_flags() {
  return {
      {"redact", 0, "",
       "hide the fields marked debug_redact, and all that the schema does not know"},
      {.name = "redact-option",
       .value = "NAME[=VALUE]",
       .help = "as --redact, and also hide the fields that have this option",
       .repeats = true},
  };
}

bool wants_json(const Arguments& arguments) { return arguments.value("to") == "json"; }

FileFormat input_format(const Arguments& arguments) {
  FileFormat result;
  choose(result.format, arguments.value("from"), formats);
  choose(result.framing, arguments.value("framing"), framings);
  choose(result.compression, arguments.value("compression"), compressions);
  return result;
}

FileFormat output_format(const Arguments& arguments) {
  return output_format(arguments, file_format_of(arguments.value("output").value_or("")));
}

FileFormat output_format(const Arguments& arguments, const FileFormat& otherwise) {
  FileFormat result = otherwise;
  choose(result.format, arguments.value("to"), formats);
  choose(result.framing, arguments.value("to-framing"), framings);
  choose(result.compression, arguments.value("to-compression"), compressions);
  return result;
}

Limits limits(const Arguments& arguments) {
  Limits result;
  result.max_depth = arguments.count("max-depth").value_or(result.max_depth);
  result.max_memory = arguments.byte_size("max-memory").value_or(result.max_memory);
  return result;
}

CompareOptions compare_options(const Arguments& arguments) {
  return {.ignore_unknown_fields = arguments.has("ignore-unknown-fields"),
          .unpack_any = arguments.has("unpack-any")};
}

DecodeOptions decode_options(const Arguments& arguments) {
  return {.allow_partial = arguments.has("allow-partial"),
          .ignore_unknown_keys = arguments.has("ignore-unknown-keys"),
          .limits = limits(arguments)};
}

EncodeOptions encode_options(const Arguments& arguments) {
  constexpr std::uint64_t widest_indent = 16;
  const std::uint64_t indent = arguments.count("indent").value_or(2);
  if (indent > widest_indent)
    usage_error("--indent takes at most " + std::to_string(widest_indent));
  EncodeOptions result{.allow_partial = arguments.has("allow-partial"),
                       .json = {.proto_names = arguments.has("proto-names"),
                                .enums_as_numbers = arguments.has("enums-as-numbers"),
                                .print_defaults = arguments.has("print-defaults"),
                                .indent = indent},
                       .limits = limits(arguments)};
  if (arguments.has("canonical")) result.canonical = compare_options(arguments);
  return result;
}

}  // namespace dynmsg::cli
