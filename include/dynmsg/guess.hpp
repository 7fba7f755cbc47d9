#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

/// How well a type fits some bytes.
enum class Fit : std::uint8_t {
  none,
  partial,  ///< Much speaks for it, and at most a third of fields and bytes against it.
  full,     ///< Nothing speaks against it.
};

/// The evidence for and against one type. The counts are of fields on the wire, at every depth;
/// for JSON and text, of whole messages.
struct TypeFit {
  MessageType type;
  Fit fit = Fit::none;
  /// From 0 to 1: the share of the bytes that the type accounts for, where a field that would take
  /// almost anything counts for less. It ranks types on one input, and may change between releases.
  double score = 0;
  std::size_t matching = 0;  ///< Those that a field takes.
  std::size_t unknown = 0;   ///< Those that no field takes.
  /// Those that no writer of the type would produce, such as a second value for a single field or
  /// a submessage that does not parse, and messages that lack a required field.
  std::size_t conflicting = 0;
  /// The first thing that speaks against the type, with its place. None for a full fit.
  std::optional<Error> objection{};
};

/// The types of a schema, held against some bytes.
struct TypeGuess {
  /// Every message type, the best first. Of types with the same evidence, the one that leaves the
  /// fewest fields unused comes first.
  std::vector<TypeFit> ranking;
  /// How many types at the front fit equally well: 0 if none fits, and more than 1 for a tie.
  std::size_t best_count = 0;
  /// Set if the bytes are not whole wire format, whatever the type. What can be read is scored.
  std::optional<Error> damage{};
};

/// What to guess a type for.
struct GuessOptions {
  /// JSON and text name their fields, so there a type fits fully or not at all. Those that do not
  /// are ranked by how far they get.
  Format format = Format::binpb;
  Limits limits{};
};

/// Ranks the schema's types by how well they fit one message. It takes up to one pass over the
/// bytes for each type, and fails only past the size limit. Safe to call from any thread.
[[nodiscard]] DYNMSG_API Result<TypeGuess> guess_type(const Schema& schema, std::string_view bytes,
                                                      const GuessOptions& options = {});
/// The same for several messages of one type, such as the first records of a stream.
[[nodiscard]] DYNMSG_API Result<TypeGuess> guess_type(const Schema& schema,
                                                      std::span<const std::string> messages,
                                                      const GuessOptions& options = {});

}  // namespace dynmsg
