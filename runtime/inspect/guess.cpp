#include <algorithm>
#include <tuple>

#include <dynmsg/guess.hpp>

#include "runtime/base/access.hpp"
#include "runtime/inspect/type_fit.hpp"
#include "runtime/wire/typed_cursor.hpp"

namespace dynmsg {
namespace detail {
namespace {

std::optional<Error> first_damage(Messages messages) {
  for (std::size_t index = 0; index < messages.size(); ++index) {
    for (TypedCursor cursor(nullptr, messages[index]); !cursor.done();) {
      if (const std::optional<Error> fault = cursor.next().damage) {
        return fault->with_place(
            {.record = record_number(messages, index), .offset = fault->place().offset});
      }
    }
  }
  return std::nullopt;
}

/// How many bytes of the text come before a place, give or take those of wide characters.
std::size_t bytes_before(std::string_view text, const Place& place) {
  std::size_t offset = 0;
  for (std::uint64_t line = 1; line < place.line.value_or(1); ++line) {
    offset = std::min(text.find('\n', offset), text.size()) + 1;
  }
  return std::min<std::size_t>(offset + place.column.value_or(1) - 1, text.size());
}

Candidate fit_to_text(const MessageType& type, Messages messages, const GuessOptions& options) {
  Candidate candidate{{type}};
  TypeFit& fit = candidate.fit;
  DynamicMessage message(type);
  std::size_t size = 0;
  std::size_t read = 0;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const std::string_view text = messages[index];
    const Result<void> decoded = decode(message, text, options.format, {.limits = options.limits});
    size += text.size();
    read += decoded ? text.size() : bytes_before(text, decoded.error().place());
    ++(decoded ? fit.matching : fit.conflicting);
    candidate.unused_fields += type.fields().size() - message.fields().size();
    if (!decoded && !fit.objection) {
      Place place = decoded.error().place();
      place.record = record_number(messages, index);
      fit.objection = decoded.error().with_place(std::move(place));
    }
  }
  fit.fit = fit.objection ? Fit::none : Fit::full;
  fit.score = size == 0 ? 0 : static_cast<double>(read) / static_cast<double>(size);
  const WellKnown known = Access::def(type).well_known;
  const bool takes_any_json =
      known == WellKnown::structure || known == WellKnown::value || known == WellKnown::list_value;
  if (takes_any_json && options.format == Format::json) fit.score /= 2;
  return candidate;
}

/// Less is better, and equal is a tie.
auto rank(const TypeFit& fit) {
  return std::tuple(fit.fit == Fit::none, -fit.score, fit.unknown + fit.conflicting);
}

Result<TypeGuess> rank_types(const Schema& schema, Messages messages, const GuessOptions& options) {
  for (const std::string_view bytes : messages) {
    if (bytes.size() > size_limit(options.limits)) return too_large(size_limit(options.limits));
  }
  const bool binary = options.format == Format::binpb;
  TypeGuess guess{.ranking = {}, .damage = binary ? first_damage(messages) : std::nullopt};

  std::vector<Candidate> candidates;
  for (const MessageType& type : schema.messages()) {
    candidates.push_back(binary ? fit_to_bytes(type, messages, guess.damage, options.limits)
                                : fit_to_text(type, messages, options));
  }
  std::stable_sort(candidates.begin(), candidates.end(), [](const auto& left, const auto& right) {
    return std::pair(rank(left.fit), left.unused_fields) <
           std::pair(rank(right.fit), right.unused_fields);
  });
  for (const Candidate& candidate : candidates) {
    guess.ranking.push_back(candidate.fit);
    if (candidate.fit.fit != Fit::none && rank(candidate.fit) == rank(guess.ranking.front())) {
      ++guess.best_count;
    }
  }
  return guess;
}

}  // namespace
}  // namespace detail

Result<TypeGuess> guess_type(const Schema& schema, std::string_view bytes,
                             const GuessOptions& options) {
  return detail::rank_types(schema, {&bytes, 1}, options);
}

Result<TypeGuess> guess_type(const Schema& schema, std::span<const std::string> messages,
                             const GuessOptions& options) {
  const std::vector<std::string_view> views(messages.begin(), messages.end());
  return detail::rank_types(schema, views, options);
}

}  // namespace dynmsg
