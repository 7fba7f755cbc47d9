#include <dynmsg/diagnostics.hpp>

#include <algorithm>

#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg {

std::string terminal_safe(std::string_view text) { return detail::printable(text); }

std::string spelling_hint(std::string_view name, const std::vector<std::string_view>& candidates) {
  return detail::suggest(name, candidates);
}

std::vector<std::size_t> find_by_suffix(std::string_view name,
                                        const std::vector<std::string_view>& full_names) {
  const bool is_full = name.starts_with('.');
  if (is_full) name.remove_prefix(1);
  std::vector<std::size_t> matches;
  for (std::size_t at = 0; at < full_names.size(); ++at) {
    const std::string_view full_name = full_names[at];
    if (!full_name.ends_with(name)) continue;
    if (full_name.size() == name.size()) return {at};
    if (!is_full && full_name[full_name.size() - name.size() - 1] == '.') matches.push_back(at);
  }
  return matches;
}

bool looks_like_text(std::string_view bytes, std::size_t sample_size) noexcept {
  std::size_t size = std::min(sample_size, bytes.size());
  // On to the end of a character that the sample cuts.
  for (int step = 0; step < 3 && size < bytes.size() && (bytes[size] & 0xc0) == 0x80; ++step)
    ++size;
  const std::string_view sample = bytes.substr(0, size);
  const auto is_control = [](char c) {
    return (static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' && c != '\r') ||
           c == 0x7f;
  };
  return std::none_of(sample.begin(), sample.end(), is_control) && detail::is_utf8(sample);
}

}  // namespace dynmsg
