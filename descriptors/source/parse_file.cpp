#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "descriptors/source/parser.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace source {
namespace {

constexpr Location whole_file = 0;

}  // namespace

ParsedSource Parser::parse() && {
  next_with_comments(upcoming_);
  open(whole_file, SourceLocations::no_step);
  try {
    if (tokens_.at("syntax") || tokens_.at("edition")) syntax();
  } catch (const SyntaxError& error) {
    // The rest cannot be judged without knowing its language.
    result_.errors.push_back(error);
    gave_up_ = true;
  }
  while (!gave_up_ && !tokens_.at(TokenKind::end)) {
    try {
      if (!accept_separator(';')) file_statement();
    } catch (const SyntaxError& error) {
      recover(error);
    }
  }
  close(whole_file);
  return std::move(result_);
}

void Parser::syntax() {
  const Location location = open(whole_file, FileProto::syntax_field);
  const bool is_edition = tokens_.at("edition");
  tokens_.next();
  tokens_.expect('=');
  const char* place = tokens_.current().text.data();
  const std::string stated = read_string(tokens_, "a string");
  const auto* known = std::find_if(edition_names.begin(), edition_names.end(),
                                   [&](const EditionName& each) { return each.name == stated; });
  if (known == edition_names.end() || (known->edition >= Edition::of_2023) != is_edition) {
    throw SyntaxError{
        place,
        fmt::format("unknown {} {}", is_edition ? "edition" : "syntax", quote_excerpt(stated)),
        R"(the syntax can be "proto2" or "proto3", or the edition "2023", "2024" or "2026")"};
  }
  edition_ = known->edition;
  FileProto& file = result_.proto;
  if (edition_ != Edition::proto2) file.syntax = is_edition ? "editions" : known->name;
  if (is_edition) file.edition = static_cast<std::int32_t>(edition_);
  end_declaration(';', location, &file);
}

void Parser::file_statement() {
  FileProto& file = result_.proto;
  if (top_level_definition()) return;
  if (tokens_.at("service")) {
    const Location location =
        open(whole_file, FileProto::services_field, std::ssize(file.services));
    service(file.services.emplace_back(), location);
  } else if (tokens_.at("import")) {
    import();
  } else if (tokens_.at("option")) {
    option_statement(file, ElementKind::file, whole_file);
  } else if (tokens_.at("package")) {
    if (is_present(file.package)) fail("the file already has a package");
    const Location location = open(whole_file, FileProto::package_field);
    tokens_.next();
    if (tokens_.at('.')) tokens_.fail_expecting("a package's name");
    file.package = dotted_name("a package's name");
    // A file's comments are those of its syntax, or else of its package.
    const bool has_comments =
        file.extras != nullptr && is_present(file.extras->annotations.leading_comments);
    end_declaration(';', location, has_comments ? nullptr : &file);
  } else if (tokens_.at("syntax") || tokens_.at("edition")) {
    fail(fmt::format("the {} must be the file's first statement", tokens_.current().text));
  } else {
    tokens_.fail_expecting("a statement such as message, enum or import");
  }
}

void Parser::import() {
  FileProto& file = result_.proto;
  const Token keyword = tokens_.current();
  tokens_.next();
  const bool for_options = tokens_.at("option");
  if (for_options && edition_ < Edition::of_2024) fail("import option needs edition 2024 or later");
  if (!for_options && !file.option_imports.empty()) {
    fail("other imports must come before import option");
  }
  if (tokens_.at("weak") && edition_ >= Edition::of_2024) {
    fail("weak imports ended with edition 2023", "use import option");
  }
  std::vector<std::string_view>& names = for_options ? file.option_imports : file.imports;
  const Location location = result_.locations.add(
      whole_file, for_options ? FileProto::option_imports_field : FileProto::imports_field,
      static_cast<int>(names.size()), keyword);
  if (for_options) {
    tokens_.next();
  } else if (const bool is_weak = tokens_.at("weak"); is_weak || tokens_.at("public")) {
    std::vector<std::int32_t>& indexes = is_weak ? file.weak_imports : file.public_imports;
    open(whole_file, is_weak ? FileProto::weak_imports_field : FileProto::public_imports_field,
         std::ssize(indexes));
    indexes.push_back(static_cast<std::int32_t>(names.size()));
    tokens_.next();
  }
  names.push_back(memory_.keep(read_string(tokens_, "a file's name in quotes")));
  end_declaration(';', location);
}

void Parser::service(ServiceProto& proto, Location location) {
  tokens_.next();
  name(proto, location, "a service's name");
  block(location, &proto, true, [&] {
    if (tokens_.at("option")) return option_statement(proto, ElementKind::service, location);
    const Location at = open(location, ServiceProto::methods_field, std::ssize(proto.methods));
    method(proto.methods.emplace_back(), at);
  });
}

void Parser::method(MethodProto& proto, Location location) {
  const auto argument = [&](std::optional<bool>& streams, int streams_field, int type_field) {
    tokens_.expect('(');
    if (tokens_.accept("stream")) {
      streams = true;
      mark(location, streams_field, tokens_.previous());
    }
    const Location at = open(location, type_field);
    const std::string_view type = message_name();
    close(at);
    tokens_.expect(')');
    return type;
  };
  if (!tokens_.accept("rpc")) tokens_.fail_expecting(R"("rpc")");
  name(proto, location, "a method's name");
  proto.input =
      argument(proto.client_streams, MethodProto::client_streams_field, MethodProto::input_field);
  if (!tokens_.accept("returns")) tokens_.fail_expecting(R"("returns")");
  proto.output =
      argument(proto.server_streams, MethodProto::server_streams_field, MethodProto::output_field);
  if (!tokens_.at('{')) return end_declaration(';', location, &proto);
  proto.mutable_extras().annotations.options = "";
  block(location, &proto, true, [&] {
    if (!tokens_.at("option")) tokens_.fail_expecting(R"("option")");
    option_statement(proto, ElementKind::method, location);
  });
}

}  // namespace source

ParsedSource parse_source(std::string_view text, SchemaMemory& memory, bool with_source_info) {
  ParsedSource parsed = source::Parser(text, memory, with_source_info).parse();
  if (!with_source_info) parsed.locations = {};
  return parsed;
}

}  // namespace dynmsg::detail
