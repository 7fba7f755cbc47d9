#pragma once

#include <cstddef>
#include <string_view>

#include <dynmsg/schema.hpp>
#include <dynmsg/schema_store.hpp>

namespace dynmsg::detail::scan {

/// A registry keeps no name for a schema's own file.
inline constexpr std::string_view stored_file_name = "registered-schema.proto";

/// As `load_stored_schema`. It adds the size of the files to `source_size`.
[[nodiscard]] Result<Schema> compile_stored(SchemaStore& store, const StoredSchema& root,
                                            std::size_t& source_size);

}  // namespace dynmsg::detail::scan
