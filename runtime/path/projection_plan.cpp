#include "runtime/path/projection_plan.hpp"

#include <map>
#include <set>
#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/wire/parser.hpp"

namespace dynmsg::detail {
namespace {

/// The steps that one path has yet to take.
using PathRest = std::span<const PathStep>;

/// What the paths want of one field.
struct FieldDemand {
  bool whole = false;
  bool every_element = false;
  std::vector<PathRest> rests;
  std::map<ProjectedKey::Rank, std::pair<const OwnedKey*, std::vector<PathRest>>> by_key;
};

/// The fast way to read a field that is wanted whole, if it has one.
ProjectionOp op_for_whole(const ParseEntry& entry) {
  switch (entry.op) {
    case ParseOp::fixed32:
    case ParseOp::sfixed32: return ProjectionOp::fixed32;
    case ParseOp::fixed64: return ProjectionOp::fixed64;
    case ParseOp::bytes:
    case ParseOp::utf8: return ProjectionOp::text;
    default: return entry.op <= ParseOp::closed_enum ? ProjectionOp::varint : ProjectionOp::whole;
  }
}

/// Builds the trie without recursion, since a path may have any length.
class ProjectionPlanner {
 public:
  explicit ProjectionPlanner(std::deque<ProjectionNode>& nodes) : nodes_(nodes) {}

  const ProjectionNode* plan(const MessageDef& type, std::vector<PathRest> rests) {
    const ProjectionNode* root = node_for(&type, std::move(rests));
    while (!pending_.empty()) {
      const Pending next = std::move(pending_.back());
      pending_.pop_back();
      fill(*next.node, next.rests);
    }
    return root;
  }

 private:
  struct Pending {
    ProjectionNode* node;
    std::vector<PathRest> rests;
  };

  /// Null if the value is to be read whole. `type` is null for a value that is no message.
  const ProjectionNode* node_for(const MessageDef* type, std::vector<PathRest> rests) {
    const auto ends = [&](PathRest rest) { return rest.empty() || type->message_set; };
    if (type == nullptr || std::any_of(rests.begin(), rests.end(), ends)) return nullptr;
    ProjectionNode& node = nodes_.emplace_back();
    node.table = type->table;
    pending_.push_back({&node, std::move(rests)});
    return &node;
  }

  /// As `node_for`, for the entry around a map's value.
  const ProjectionNode* entry_node_for(const FieldDef& map, std::vector<PathRest> rests) {
    const ProjectionNode* value = node_for(map.map_value().message, std::move(rests));
    if (value == nullptr) return nullptr;
    ProjectionNode& node = nodes_.emplace_back();
    node.table = map.message->table;
    add_tags(node, {.entry = {}, .field = &map.map_key()});
    add_tags(
        node,
        {.entry = {}, .op = ProjectionOp::submessage, .field = &map.map_value(), .child = value});
    index_tags(node);
    return &node;
  }

  void fill(ProjectionNode& node, const std::vector<PathRest>& rests) {
    const MessageDef& type = *node.table->def;
    std::map<std::uint32_t, FieldDemand> demands;
    for (const PathRest rest : rests) {
      for (const Choice& choice : rest.front().choices_in(type)) {
        FieldDemand& demand = demands[choice.field->index];
        demand.whole = demand.whole || rest.front().anywhere;
        demand.rests.push_back(rest.subspan(1));
        if (choice.pick != Pick::key) {
          demand.every_element = true;
          continue;
        }
        auto& [key, key_rests] = demand.by_key[ProjectedKey::rank_of(choice.key)];
        key = &choice.key;
        key_rests.push_back(rest.subspan(1));
      }
    }

    std::set<const OneofDef*> oneofs;
    for (auto& [index, demand] : demands) {
      const FieldDef& field = type.fields[index];
      add_tags(node, plan_field(field, std::move(demand)));
      if (field.oneof != nullptr) oneofs.insert(field.oneof);
    }
    for (const OneofDef* oneof : oneofs) {
      for (const FieldDef* member : oneof->fields) {
        if (demands.contains(member->index)) continue;
        add_tags(node, {.entry = {}, .op = ProjectionOp::other_member, .field = member});
      }
    }
    index_tags(node);
  }

  ProjectedField plan_field(const FieldDef& field, FieldDemand demand) {
    ProjectedField planned{.entry = {}, .field = &field};
    if (demand.whole) return planned;
    if (field.cardinality != Cardinality::map) {
      planned.child = node_for(field.message, std::move(demand.rests));
      if (planned.child != nullptr) planned.op = ProjectionOp::submessage;
      return planned;
    }
    if (demand.every_element) {
      planned.child = entry_node_for(field, std::move(demand.rests));
      if (planned.child != nullptr) planned.op = ProjectionOp::map_entry;
      return planned;
    }
    planned.op = ProjectionOp::map_entry;
    for (auto& [rank, wanted] : demand.by_key) {
      planned.keys.push_back({*wanted.first, entry_node_for(field, std::move(wanted.second))});
      planned.key_filter |= std::uint64_t{1} << (rank.first % 64);
    }
    return planned;
  }

  /// Adds the field once for each tag that it may arrive with.
  static void add_tags(ProjectionNode& node, const ProjectedField& planned) {
    const auto first = static_cast<std::uint64_t>(planned.field->number) << 3;
    for (std::uint64_t tag = first; tag < first + 8; ++tag) {
      const ParseEntry* entry = find_entry(*node.table, tag);
      if (entry == nullptr) continue;
      ProjectedField& added = node.fields.emplace_back(planned);
      added.entry = *entry;
      added.encoding = info(planned.field->kind).encoding;
      if (added.op == ProjectionOp::whole) added.op = op_for_whole(*entry);
    }
  }

  static void index_tags(ProjectionNode& node) {
    std::sort(node.fields.begin(), node.fields.end(),
              [](const ProjectedField& left, const ProjectedField& right) {
                return left.entry.tag < right.entry.tag;
              });
    std::uint8_t position = 0;  // A field has at most two tags.
    for (const ProjectedField& field : node.fields) {
      if (field.entry.tag >= node.positions.size()) break;
      if (field.entry.tag < 0x80) node.ops[field.entry.tag] = field.op;
      node.positions[field.entry.tag] = ++position;
    }
  }

  std::deque<ProjectionNode>& nodes_;
  std::vector<Pending> pending_;
};

void add_skipper(ProjectionNode& node) {
  if (node.table == nullptr || node.table->parse_code == nullptr) return;
  std::vector<SimpleField> simple;
  for (const FieldDef& field : node.table->def->fields) {
    constexpr std::int32_t first_with_long_tag = 2048;
    if (field.number >= first_with_long_tag) break;
    if (field.delimited) continue;
    const WireType type = field.packed ? WireType::length_delimited : info(field.kind).wire_type;
    const ParseEntry* entry = find_entry(*node.table, 8 * field.number + static_cast<int>(type));
    const ProjectedField* wanted = node.find(entry->tag);
    if (wanted != nullptr && (wanted->op > ProjectionOp::fixed64 || field.closed_enum)) continue;
    simple.push_back({entry, info(field.kind).encoding, wanted != nullptr,
                      field.cardinality != Cardinality::single && !field.packed});
  }
  // With fewer, the call costs more than it saves. With more, so does finding the first field.
  if (simple.size() >= 6 && simple.size() <= 128) node.skipper = compile_skipper(simple);
}

}  // namespace

ProjectionNode::ProjectionNode() noexcept {
  for (std::size_t byte = 0; byte < ops.size(); ++byte) {
    ops[byte] = byte < 0x80 ? op_to_skip(byte) : ProjectionOp::long_tag;
  }
}

ProjectionPlan::ProjectionPlan(const MessageType& message_type,
                               const std::vector<PathPlan>& path_plans)
    : type(message_type) {
  std::vector<PathRest> rests;
  for (const PathPlan& path : path_plans) {
    paths.push_back(path.text);
    rests.emplace_back(path.steps);
  }
  root = ProjectionPlanner(nodes).plan(Access::def(type), std::move(rests));
  allocates = root == nullptr || std::ranges::any_of(root->fields, [](const ProjectedField& field) {
                return field.op > ProjectionOp::fixed64;
              });
  // Each takes a page, and most bytes are in the first few.
  constexpr std::size_t most_skippers = 16;
  for (std::size_t index = 0; index < std::min(nodes.size(), most_skippers); ++index) {
    add_skipper(nodes[index]);
  }
}

}  // namespace dynmsg::detail
