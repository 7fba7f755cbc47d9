#pragma once

#include <initializer_list>

#include <dynmsg/file_format.hpp>
#include <dynmsg/options.hpp>

#include "args/arguments.hpp"
#include "command.hpp"

// The options that several commands share, and what they mean to the library.

namespace dynmsg::cli {

/// One list from several. A later option replaces an earlier one of the same name.
[[nodiscard]] Options join(std::initializer_list<Options> groups);

/// `-s` and `-I`, for `Context::schema`.
[[nodiscard]] Options schema_flags();
/// Those and `-t`, for `Context::type`.
[[nodiscard]] Options type_flags();
/// How `Inputs` reads: format, framing, compression and limits.
[[nodiscard]] Options input_flags();
/// Those without the ones that only decoding obeys.
[[nodiscard]] Options undecoded_input_flags();
/// Which records `Inputs` gives: `--where`, `--skip`, `--tail`, `--limit` and the like.
[[nodiscard]] Options range_flags();
/// `-o`, for `Context::output`.
[[nodiscard]] Options output_flags();
/// That, and `--to json` or `--to text` for a report.
[[nodiscard]] Options report_flags();
/// `-o`, the format and framing for `Context::record_output`, and the JSON flags.
[[nodiscard]] Options record_output_flags();
[[nodiscard]] Options json_flags();
[[nodiscard]] Options compare_flags();
/// For `Context::redaction`.
[[nodiscard]] Options redact_flags();

[[nodiscard]] bool wants_json(const Arguments& arguments);
/// What `--from`, `--framing` and `--compression` say.
[[nodiscard]] FileFormat input_format(const Arguments& arguments);
/// What `--to`, `--to-framing` and `--to-compression` say, or else the name given to `-o`.
[[nodiscard]] FileFormat output_format(const Arguments& arguments);
[[nodiscard]] FileFormat output_format(const Arguments& arguments, const FileFormat& otherwise);
[[nodiscard]] Limits limits(const Arguments& arguments);
[[nodiscard]] CompareOptions compare_options(const Arguments& arguments);
[[nodiscard]] DecodeOptions decode_options(const Arguments& arguments);
[[nodiscard]] EncodeOptions encode_options(const Arguments& arguments);

}  // namespace dynmsg::cli
