#pragma once

#include <memory>

#include <nanobind/nanobind.h>

#include <dynmsg/arrow.hpp>

// Arrow's C structs in the capsules of its PyCapsule interface.

namespace dynmsg::python::capsules {

namespace nb = nanobind;

/// A stream for a consumer that may call it with the GIL held, or from any thread.
[[nodiscard]] nb::capsule wrap(const ArrowArrayStream& stream);
[[nodiscard]] nb::capsule wrap(const ArrowSchema& schema);

/// Takes over the stream of anything that has `__arrow_c_stream__` or `__arrow_c_array__`.
class Import {
 public:
  explicit Import(nb::handle object);
  /// Lives as long as this object, which releases it unless something has taken it.
  [[nodiscard]] ArrowArrayStream& stream() const noexcept { return *stream_; }

 private:
  nb::object capsule_;
  ArrowArrayStream* stream_;
};

/// An array of bytes that any number of consumers share without a copy.
class SharedBytes {
 public:
  explicit SharedBytes(const ArrowBytes& bytes);

  [[nodiscard]] std::int64_t size() const noexcept { return bytes_->array.length; }
  [[nodiscard]] nb::capsule schema() const;
  [[nodiscard]] nb::capsule array() const;
  [[nodiscard]] nb::capsule stream() const;

 private:
  std::shared_ptr<ArrowBytes> bytes_;
};

}  // namespace dynmsg::python::capsules
