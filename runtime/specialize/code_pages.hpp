#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace dynmsg::detail {

/// Pages that `write` fills, and that then become executable and no longer writable. They are
/// freed with the result. Null if `write` throws, or the system refuses.
[[nodiscard]] std::shared_ptr<void> make_code_pages(
    std::size_t size, const std::function<void(std::span<std::uint8_t>)>& write);

}  // namespace dynmsg::detail
