#include "runtime/json/tokens.hpp"

#include <algorithm>
#include <new>
#include <string>

#include <fmt/format.h>
#include <simdjson.h>

#include "runtime/base/text_input.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/path_builder.hpp"

namespace dynmsg::detail::json {
namespace {

constexpr std::size_t padding = std::max<std::size_t>(simdjson::SIMDJSON_PADDING, 64);

/// Finds what simdjson objected to, since it does not say where.
Error locate_fault(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t open_quote = none;
  bool escaped = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t size = utf8_character_size(text.substr(at));
    if (size == 0) {
      return {ErrorCode::invalid_utf8, "the text is not UTF-8", place_in_text(text, at)};
    }
    if (open_quote != none && static_cast<unsigned char>(text[at]) < ' ') {
      const bool ends_line = text[at] == '\n' || text[at] == '\r';
      return {ErrorCode::malformed,
              ends_line ? "the line ends inside a string" : "a control character in a string",
              place_in_text(text, at),
              ends_line ? R"(close the string, or write \n)" : R"(write it as an escape, like \t)"};
    }
    if (text[at] == '"' && !escaped) open_quote = open_quote == none ? at : none;
    escaped = !escaped && text[at] == '\\';
    at += size;
  }
  if (open_quote != none) {
    return {ErrorCode::truncated, "this string never ends", place_in_text(text, open_quote),
            "the text may be cut short"};
  }
  return {ErrorCode::truncated, "there is no JSON value", place_in_text(text, text.size()),
          "an empty message is {}"};
}

std::string hint_for(std::string_view token, char found, std::string_view wanted) {
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") {
    return fmt::format("JSON has this only as a string: put {} in double quotes", token);
  }
  if (found == '\'') return "JSON puts strings and keys in double quotes";
  if (found == '/' || found == '#') return "JSON has no comments";
  if (found == '}' && wanted.starts_with("a key")) return "JSON allows no comma before a '}'";
  return {};
}

}  // namespace

struct Tokens::Storage {
  /// Setting simdjson up costs as much as reading a small message, so each thread keeps one storage
  /// of this size between calls.
  static constexpr std::size_t kept_capacity = 16 << 10;

  explicit Storage(std::size_t capacity) : text(new char[capacity + padding]) {
    // The reader keeps its own stack, so simdjson needs room for no more than one level.
    if (parser.allocate(capacity, 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  /// Null once the thread's destructors have run, after which others may still read JSON.
  static std::unique_ptr<Storage>* kept() noexcept {
    thread_local bool ended = false;
    struct Keeper {
      std::unique_ptr<Storage> storage;
      ~Keeper() { ended = true; }
    };
    if (ended) return nullptr;
    thread_local Keeper keeper;
    return &keeper.storage;
  }

  simdjson::ondemand::parser parser;
  std::unique_ptr<char[]> text;
  /// Each unescaped string is at the offset of its token, where it always fits.
  std::unique_ptr<std::uint8_t[]> unescaped;
};

Tokens::Tokens() noexcept = default;

Tokens::~Tokens() {
  if (home_ != nullptr) *home_ = std::move(storage_);
}

Result<void> Tokens::start(std::string_view text) {
  size_ = text.size();
  if (size_ <= Storage::kept_capacity) home_ = Storage::kept();
  if (home_ != nullptr) storage_ = std::move(*home_);
  if (!storage_) storage_ = std::make_unique<Storage>(std::max(size_, Storage::kept_capacity));
  text_ = storage_->text.get();
  std::fill_n(std::copy(text.begin(), text.end(), storage_->text.get()), padding, '\0');

  // The raw iterator, unlike a document, can look ahead for "@type" and can place every fault.
  auto tokens =
      storage_->parser.iterate_raw(simdjson::padded_string_view(text_, size_, size_ + padding));
  if (tokens.error() != simdjson::SUCCESS) return locate_fault(text);
  at_ = tokens.value_unsafe().position();
  return {};
}

std::string_view Tokens::unescape() {
  if (!storage_->unescaped) {
    storage_->unescaped.reset(new std::uint8_t[storage_->parser.capacity() + 2 * padding]);
  }
  std::uint8_t* out = storage_->unescaped.get() + offset();
  const simdjson::ondemand::raw_json_string content(
      reinterpret_cast<const std::uint8_t*>(text_ + offset() + 1));
  std::string_view text;
  if (storage_->parser.unescape(content, out).get(text) != simdjson::SUCCESS) {
    fail(ErrorCode::malformed, "this string has a faulty escape, or half a surrogate pair",
         R"(a backslash itself is written \\)");
  }
  return text;
}

void Tokens::refuse_token(std::string_view wanted) const {
  if (at_end()) {
    fail(ErrorCode::truncated, fmt::format("expected {}, but the text ends", wanted),
         "the text may be cut short");
  }
  const std::string_view token = raw();
  std::string found = quote_excerpt(token);
  if (peek() == '"') {
    found = "the string " + quote_excerpt(token.substr(1, token.size() - 2));
  } else if (peek() == '{' || peek() == '[') {
    found = peek() == '{' ? "an object" : "an array";
  } else if (token == "null" || token == "true" || token == "false") {
    found = token;
  } else if (is_number(token)) {
    found = "a number";
  }
  fail(ErrorCode::malformed, fmt::format("expected {}, found {}", wanted, found),
       hint_for(token, peek(), wanted));
}

}  // namespace dynmsg::detail::json
