// The workloads that stand apart from the ten, since they are made up or made over.

#include <cmath>
#include <memory>
#include <random>

#include <google/protobuf/message.h>

#include "tools/dev/bench/reference.hpp"

namespace dynmsg::bench {

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

const FieldDescriptor* field_of(const Message& message, int number) {
  return message.GetDescriptor()->FindFieldByNumber(number);
}

const Message& child_of(const Message& message, const FieldDescriptor* field) {
  return message.GetReflection()->GetMessage(message, field);
}

/// Copies the first value of a `Feature`, if it has one.
void copy_feature(const Message& feature, Message& ride, const FieldDescriptor* field) {
  std::vector<const FieldDescriptor*> kinds;
  feature.GetReflection()->ListFields(feature, &kinds);
  if (kinds.empty()) return;
  const Message& list = child_of(feature, kinds[0]);
  const auto& from = *list.GetReflection();
  const auto& to = *ride.GetReflection();
  const FieldDescriptor* values = field_of(list, 1);
  if (from.FieldSize(list, values) == 0) return;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return to.SetFloat(&ride, field, from.GetRepeatedFloat(list, values, 0));
    case FieldDescriptor::CPPTYPE_INT64:
      return to.SetInt64(&ride, field, from.GetRepeatedInt64(list, values, 0));
    case FieldDescriptor::CPPTYPE_INT32:
      return to.SetInt32(&ride, field, static_cast<int>(from.GetRepeatedInt64(list, values, 0)));
    default: return to.SetString(&ride, field, from.GetRepeatedString(list, values, 0));
  }
}

}  // namespace

Workload flat_taxi(const Workload& examples, const Reference& reference) {
  Workload rides{.name = "flat-taxi", .type = "taxi.Ride", .is_extra = true};
  const std::unique_ptr<Message> example(reference.prototype(examples.type).New());
  for (const std::string& record : examples.records()) {
    if (!example->ParseFromString(record)) throw std::runtime_error("a damaged Example");
    const Message& features = child_of(*example, field_of(*example, 1));
    const std::unique_ptr<Message> ride(reference.prototype(rides.type).New());
    for (const Message& entry :
         features.GetReflection()->GetRepeatedFieldRef<Message>(features, field_of(features, 1))) {
      const std::string name = entry.GetReflection()->GetString(entry, field_of(entry, 1));
      if (const FieldDescriptor* field = ride->GetDescriptor()->FindFieldByName(name)) {
        copy_feature(child_of(entry, field_of(entry, 2)), *ride, field);
      }
    }
    rides.encodings[0].push_back(ride->SerializeAsString());
  }
  return rides;
}

Workload packed_varints(const Reference& reference) {
  Workload all{.name = "packed-varints", .type = "benchmarks.Series", .is_extra = true};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same in every run.
  // Each number of digits is equally likely, as for the ranks of words in a text.
  const auto up_to = [&](double most) {
    return static_cast<int>(std::pow(most, static_cast<double>(random() >> 11) * 0x1p-53));
  };
  std::int64_t time = 1'700'000'000'000;
  for (int record = 0; record < 200; ++record) {
    const std::unique_ptr<Message> series(reference.prototype(all.type).New());
    const auto& to = *series->GetReflection();
    for (std::uint64_t left = 20 + random() % 500; left != 0; --left) {
      to.AddUInt32(series.get(), field_of(*series, 1), up_to(100'000));
      const int change = up_to(1000);
      to.AddInt32(series.get(), field_of(*series, 2), random() % 2 == 0 ? change : -change);
      to.AddInt64(series.get(), field_of(*series, 3), time += up_to(1000));
    }
    all.encodings[0].push_back(series->SerializeAsString());
  }
  return all;
}

}  // namespace dynmsg::bench
