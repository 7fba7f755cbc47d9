#include "descriptors/link/option_interpreter.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/source/constants.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t max_name_parts = 32;

[[noreturn]] void fail_as_no_option(const WrittenOption& option, std::string_view part,
                                    bool is_extension, const MessageDef* type, const Symbol* hidden,
                                    const Site& site) {
  std::vector<std::string_view> names;
  if (type != nullptr) {
    for (const FieldDef& field : type->fields) {
      if (field.is_extension != is_extension) continue;
      names.push_back(is_extension ? field.full_name : field.name);
    }
  }
  std::string hint = suggest(part, names);
  if (is_extension && hidden != nullptr) {
    hint = fmt::format("add: import {};", quote(hidden->file->proto.name));
  }
  if (hint.empty() && is_extension) hint = "import the file that defines it";
  site.fail_at(option.name.data(), fmt::format("no option named {}", option.name), std::move(hint));
}

}  // namespace

const FieldDef* OptionInterpreter::find_extension(const MessageDef& type, std::string_view name,
                                                  const Site& site) {
  const FieldDef* field = values_.find_extension(type, name, scope_);
  if (field != nullptr || file_.is_strict()) return field;
  // Without an edition, a name may also start inside the element, or be one that is not imported.
  if (name.starts_with('.')) return type.extensions_by_name.find(name.substr(1));
  const std::string inside = site.parent != nullptr ? site.full_name() : scope_;
  for (std::string_view scope = inside;; scope = enclosing_scope(scope)) {
    field = type.extensions_by_name.find(join_names(scope, name));
    if (field != nullptr || scope.empty()) return field;
  }
}

void OptionInterpreter::follow_name(const WrittenOption& option, ElementKind kind,
                                    const Site& site) {
  path_.clear();
  Tokenizer tokens(option.name);
  tokens.next();
  const MessageDef* type = types_.own(kind);
  // The schema's own type may be absent, or older than a standard option.
  if (type == nullptr || (!tokens.at('(') && type->by_name.find(tokens.current().text) == nullptr &&
                          !types_.is_builtin())) {
    used_builtin_type_ = type != nullptr;
    type = &types_.builtin(kind);
  }
  do {
    const char* start = tokens.current().text.data();
    if (path_.size() == max_name_parts) {
      throw SyntaxError{start, fmt::format("a name must have 1 to {} parts", max_name_parts)};
    }
    if (!path_.empty() && path_.back()->cardinality != Cardinality::single) {
      throw SyntaxError{start, "a repeated message must be set whole, in { }"};
    }
    const bool is_extension = tokens.accept('(');
    const std::string_view part = is_extension ? read_name(tokens, buffer_, "a name")
                                               : tokens.expect(TokenKind::identifier, "a name");
    if (is_extension) tokens.expect(')');
    const FieldDef* field = nullptr;
    if (type != nullptr) {
      field = is_extension ? find_extension(*type, part, site) : type->by_name.find(part);
    }
    if (field == nullptr || (path_.empty() && field->number == uninterpreted_option_number)) {
      fail_as_no_option(option, part, is_extension, type, resolver_.hidden(), site);
    }
    path_.push_back(field);
    type = field->message;
  } while (tokens.accept('.'));
  if (!tokens.at(TokenKind::end)) tokens.fail_expecting("the name's end");
}

void OptionInterpreter::count(const WrittenOption& option, bool is_alone) {
  steps_.clear();
  for (const FieldDef* field : path_) steps_.push_back(field->number);
  const bool repeats = path_.back()->cardinality != Cardinality::single;
  int earlier = 0;
  if (!is_alone) {
    const auto next = counts_.lower_bound(steps_);
    const bool has_parts = next != counts_.end() && next->first.size() > steps_.size() &&
                           std::equal(steps_.begin(), steps_.end(), next->first.begin());
    earlier = counts_.try_emplace(next, steps_, 0)->second++;
    if (!repeats && (earlier > 0 || (has_parts && file_.is_strict()))) {
      throw SyntaxError{option.name.data(), "it is set twice"};
    }
  }
  if (repeats) steps_.push_back(earlier);
  if (option.location != WrittenOption::no_location && !file_.locations.empty()) {
    file_.locations.set_steps(option.location, steps_, *file_.memory);
  }
}

OptionValue OptionInterpreter::read_value(std::string_view text) {
  const FieldDef& field = *path_.back();
  try {
    return values_.read(field, text, static_cast<int>(path_.size() - 1));
  } catch (const SyntaxError& error) {
    if (error.is_limit || file_.is_strict() || field.message == nullptr || !text.starts_with('{')) {
      throw;
    }
    // Without an edition, a message may use all of our text format, such as fields by number.
    std::string spaced;
    Tokenizer tokens(text.substr(1, text.size() - 2));
    for (tokens.next(); !tokens.at(TokenKind::end); tokens.next()) {
      spaced.append(tokens.current().text) += ' ';
    }
    Result<std::string> bytes = types_.reader().from_text(*field.message, spaced);
    if (!bytes) throw;
    return {&field, text.data(), 0, std::move(*bytes)};
  }
}

void OptionInterpreter::add(const WrittenOption& option) {
  const std::size_t levels = path_.size() - 1;
  OptionValue value = read_value(option.value);
  for (std::size_t level = levels; level-- > 0;) {
    OptionValue holder{path_[level], value.at};
    holder.members.push_back(std::move(value));
    value = std::move(holder);
  }
  // protoc merges the options that are compiled into it, and keeps the others as they came.
  if (!path_[0]->is_extension || is_well_known_file(path_[0]->file->name)) {
    standard_.push_back(std::move(value));
  } else {
    serialize_as_written(value, levels, custom_);
  }
}

bool OptionInterpreter::interpret(ElementExtras& extras, ElementKind kind, const Site& site,
                                  ErrorList& errors) {
  scope_ = site.scope();
  counts_.clear();
  standard_.clear();
  custom_.clear();
  used_builtin_type_ = false;
  for (const WrittenOption& option : extras.written_options) {
    errors.attempt([&] {
      try {
        follow_name(option, kind, site);
        count(option, extras.written_options.size() == 1);
        add(option);
      } catch (const SyntaxError& error) {
        site.fail_at(error.at, fmt::format("option {}: {}", option.name, error.message), error.hint,
                     error.is_limit ? ErrorCode::limit_exceeded : ErrorCode::invalid_schema);
      }
    });
  }
  std::string_view& options = extras.annotations.options;
  const bool is_sure = options.empty() && !used_builtin_type_;
  buffer_ = options;
  serialize_members(standard_, buffer_);
  extras.linked->options = options = file_.memory->keep(buffer_.append(custom_));
  extras.written_options = std::vector<WrittenOption>();
  // Each level of nesting takes two bytes at least.
  return is_sure && std::ssize(options) < std::ptrdiff_t{2} * max_option_nesting;
}

}  // namespace dynmsg::detail
