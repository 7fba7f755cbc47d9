#include <cstdint>
#include <string>

#include <fmt/format.h>

#include <dynmsg/schema.hpp>

#include "descriptors/layout/sip_hash.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {

TEST_CASE("the hash of digests is SipHash-1-3") {
  // From `openssl mac -macopt c-rounds:1 -macopt d-rounds:3 SIPHASH`. The key and the message are
  // the bytes 0, 1, 2 and so on.
  const auto hash_of_words = [](std::uint64_t count) {
    detail::SipHash hash({0x0706050403020100, 0x0f0e0d0c0b0a0908});
    for (std::uint64_t at = 0; at < count; ++at) {
      hash.add(0x0706050403020100 + at * 0x0808080808080808);
    }
    const auto result = hash.finish();
    return to_hex({reinterpret_cast<const char*>(result.data()), sizeof result});
  };
  CHECK(hash_of_words(0) == "e77ebcb22788a5befd62db6add303001");
  CHECK(hash_of_words(1) == "aa12fee1d5e3dab4724f16ab35f9c799");
  CHECK(hash_of_words(3) == "9e4bf837bcfd92cace09d2061a84d04a");
}

TEST_CASE("types in a cycle are told apart, and equal their own copies") {
  const auto load = [](std::string_view last) {
    return schema_of(fmt::format(R"(syntax = "proto3";
        message A {{ B next = 1; }} message B {{ C next = 1; }} message C {{ {} next = 1; A a = 2; }})",
                                 last));
  };
  const Schema schema = load("A");
  CHECK(schema.message("A").value() != schema.message("B").value());
  CHECK(schema.message("B").value() == load("A").message("B").value());
  CHECK(schema.message("B").value() != load("B").message("B").value());
}

}  // namespace dynmsg::test
