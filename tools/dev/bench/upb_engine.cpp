#include <stdexcept>
#include <vector>

#include <upb/json/decode.h>
#include <upb/json/encode.h>
#include <upb/message/compare.h>
#include <upb/reflection/def.h>
#include <upb/reflection/message.h>
#include <upb/text/encode.h>
#include <upb/wire/decode.h>
#include <upb/wire/encode.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dev/bench/engine.hpp"

namespace dynmsg::bench {

namespace {

struct FreeArena {
  void operator()(upb_Arena* arena) const { upb_Arena_Free(arena); }
};
using ArenaOwner = std::unique_ptr<upb_Arena, FreeArena>;

void require(bool success, const upb_Status* status = nullptr) {
  if (success) return;
  throw std::runtime_error(status != nullptr ? upb_Status_ErrorMessage(status)
                                             : "upb reports a failure");
}

std::uint64_t sum(const upb_Message* message, const upb_MessageDef* type);

std::uint64_t sum(upb_MessageValue value, const upb_FieldDef* field) {
  switch (upb_FieldDef_CType(field)) {
    case kUpb_CType_Bool: return summand(value.bool_val);
    case kUpb_CType_Enum:
    case kUpb_CType_Int32: return summand(value.int32_val);
    case kUpb_CType_Int64: return summand(value.int64_val);
    case kUpb_CType_UInt32: return summand(value.uint32_val);
    case kUpb_CType_UInt64: return summand(value.uint64_val);
    case kUpb_CType_Float: return summand(value.float_val);
    case kUpb_CType_Double: return summand(value.double_val);
    case kUpb_CType_String:
    case kUpb_CType_Bytes: return summand(value.str_val.size);
    case kUpb_CType_Message: break;
  }
  return value.msg_val != nullptr ? sum(value.msg_val, upb_FieldDef_MessageSubDef(field)) : 0;
}

std::uint64_t sum_entries(const upb_Map* map, const upb_MessageDef* entry) {
  const upb_FieldDef* key_field = upb_MessageDef_Field(entry, 0);
  const upb_FieldDef* value_field = upb_MessageDef_Field(entry, 1);
  std::uint64_t total = 0;
  upb_MessageValue key;
  upb_MessageValue value;
  for (std::size_t position = kUpb_Map_Begin; upb_Map_Next(map, &key, &value, &position);) {
    total += sum(key, key_field) + sum(value, value_field);
  }
  return total;
}

std::uint64_t sum(const upb_Message* message, const upb_MessageDef* type) {
  std::uint64_t total = 0;
  for (int position = 0, count = upb_MessageDef_FieldCount(type); position < count; ++position) {
    const upb_FieldDef* field = upb_MessageDef_Field(type, position);
    const upb_MessageValue value = upb_Message_GetFieldByDef(message, field);
    if (!upb_FieldDef_IsRepeated(field)) {
      total += sum(value, field);
    } else if (value.array_val == nullptr) {
      continue;
    } else if (upb_FieldDef_IsMap(field)) {
      total += sum_entries(value.map_val, upb_FieldDef_MessageSubDef(field));
    } else {
      for (std::size_t index = 0; index < upb_Array_Size(value.array_val); ++index) {
        total += sum(upb_Array_Get(value.array_val, index), field);
      }
    }
  }
  return total;
}

class UpbEngine final : public Engine {
 public:
  UpbEngine(const Workload& workload, std::string_view descriptor_set)
      : workload_(workload), block_(workload), output_block_(workload) {
    upb_Status_Clear(&status_);
    load(descriptor_set);
    for (std::size_t index = 0; index < 2 * workload.size(); ++index) {
      messages_.push_back(decode(workload.records()[index % workload.size()], lasting_.get()));
    }
  }

  /// upb has no reader for the text format.
  [[nodiscard]] bool supports(const Operation& operation) const override {
    return operation.action != Action::read || operation.format != Format::text;
  }
  void pass(const Operation& operation) override { run_pass(*this, workload_, operation); }

  void read(Format format, std::string_view input) override {
    upb_Arena* arena = restart(input_arena_, block_);
    if (format == Format::binary) {
      last_ = decode(input, arena);
      return;
    }
    last_ = upb_Message_New(table_, arena);
    require(
        upb_JsonDecode(input.data(), input.size(), last_, type_, pool_.get(), 0, arena, &status_),
        &status_);
  }
  void parse_new(std::string_view bytes) override {
    input_arena_.reset();
    input_arena_.reset(upb_Arena_New());
    last_ = decode(bytes, input_arena_.get());
  }
  std::string last_read() override { return std::string(encode(last_, 0)); }

  std::string_view write(Format format, std::size_t message) override {
    const upb_Message* source = messages_[message];
    if (format == Format::binary) return encode(source, 0);
    const std::size_t size =
        format == Format::json
            ? upb_JsonEncode(source, type_, pool_.get(), 0, out_.data(), out_.size(), &status_)
            : upb_TextEncode(source, type_, pool_.get(), UPB_TXTENC_NOSORT, out_.data(),
                             out_.size());
    require(size != static_cast<std::size_t>(-1), &status_);
    if (size < out_.size()) return {out_.data(), size};
    out_.resize(size + 1);
    return write(format, message);
  }

  bool equal(std::size_t left, std::size_t right) override {
    return upb_Message_IsEqual(messages_[left], messages_[right], table_,
                               kUpb_CompareOption_IncludeUnknownFields);
  }
  std::uint64_t hash(std::size_t message) override {
    const std::string_view bytes = encode(messages_[message], kUpb_EncodeOption_Deterministic);
    return XXH3_64bits(bytes.data(), bytes.size());
  }
  std::uint64_t sum_fields(std::size_t message) override { return sum(messages_[message], type_); }

 private:
  static upb_Arena* restart(ArenaOwner& arena, const FirstBlock& block) {
    arena.reset();
    arena.reset(upb_Arena_Init(block.data.get(), block.size, &upb_alloc_global));
    return arena.get();
  }

  void load(std::string_view bytes) {
    const auto* set =
        google_protobuf_FileDescriptorSet_parse(bytes.data(), bytes.size(), lasting_.get());
    require(set != nullptr);
    std::size_t count = 0;
    const auto* files = google_protobuf_FileDescriptorSet_file(set, &count);
    for (std::size_t index = 0; index < count; ++index) {
      require(upb_DefPool_AddFile(pool_.get(), files[index], &status_) != nullptr, &status_);
    }
    type_ = upb_DefPool_FindMessageByName(pool_.get(), workload_.type.c_str());
    require(type_ != nullptr);
    table_ = upb_MessageDef_MiniTable(type_);
    extensions_ = upb_DefPool_ExtensionRegistry(pool_.get());
  }

  upb_Message* decode(std::string_view bytes, upb_Arena* arena) const {
    upb_Message* message = upb_Message_New(table_, arena);
    require(upb_Decode(bytes.data(), bytes.size(), message, table_, extensions_, 0, arena) ==
            kUpb_DecodeStatus_Ok);
    return message;
  }

  std::string_view encode(const upb_Message* message, int options) {
    char* bytes = nullptr;
    std::size_t size = 0;
    upb_Arena* arena = restart(output_arena_, output_block_);
    require(upb_Encode(message, table_, options, arena, &bytes, &size) == kUpb_EncodeStatus_Ok);
    return {bytes, size};
  }

  const Workload& workload_;
  std::unique_ptr<upb_DefPool, void (*)(upb_DefPool*)> pool_{upb_DefPool_New(), upb_DefPool_Free};
  const upb_MessageDef* type_ = nullptr;
  const upb_MiniTable* table_ = nullptr;
  const upb_ExtensionRegistry* extensions_ = nullptr;
  FirstBlock block_;
  FirstBlock output_block_;
  ArenaOwner lasting_{upb_Arena_New()};
  ArenaOwner input_arena_;
  ArenaOwner output_arena_;
  std::vector<upb_Message*> messages_;
  upb_Message* last_ = nullptr;
  upb_Status status_{};
  std::string out_;
};

}  // namespace

std::unique_ptr<Engine> make_upb(const Workload& workload, std::string_view descriptor_set) {
  return std::make_unique<UpbEngine>(workload, descriptor_set);
}

}  // namespace dynmsg::bench
