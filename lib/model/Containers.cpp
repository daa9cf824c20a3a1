
#include "rbt/model/Containers.h"

#include <algorithm>
#include <array>

namespace rbt::model {
namespace {

using enum Container::Holds;
using enum Container::Filling;

constexpr auto containers = std::to_array<Container>({
    {.name = "basic_string",
     .holds = Text,
     .filling = Resized,
     .adder = "push_back",
     .isIndexed = true},
    {.name = "basic_string_view", .holds = Text, .filling = View, .isIndexed = true},
    {.name = "array", .filling = Fixed, .isIndexed = true},
    {.name = "span", .filling = View, .isIndexed = true},
    {.name = "initializer_list", .filling = View},
    {.name = "vector", .filling = Resized, .adder = "push_back", .isIndexed = true},
    {.name = "deque", .adder = "push_back", .isIndexed = true},
    {.name = "list", .adder = "push_back"},
    {.name = "forward_list", .filling = Prepended, .adder = "push_front", .hasSize = false},
    {.name = "queue", .filling = Adapted, .adder = "push"},
    {.name = "stack", .filling = Adapted, .adder = "push"},
    {.name = "priority_queue", .filling = Adapted, .adder = "push", .isOrdered = false},
    {.name = "set", .holds = Set, .adder = "insert", .isUnique = true},
    {.name = "multiset", .holds = Set, .adder = "insert"},
    {.name = "unordered_set",
     .holds = Set,
     .adder = "insert",
     .isUnique = true,
     .isOrdered = false},
    {.name = "unordered_multiset", .holds = Set, .adder = "insert", .isOrdered = false},
    {.name = "map", .holds = Map, .adder = "emplace", .isUnique = true},
    {.name = "multimap", .holds = Map, .adder = "emplace"},
    {.name = "unordered_map",
     .holds = Map,
     .adder = "emplace",
     .isUnique = true,
     .isOrdered = false},
    {.name = "unordered_multimap", .holds = Map, .adder = "emplace", .isOrdered = false},
});

} // namespace

const Container *containerNamed(std::string_view name) {
  const auto *found = std::ranges::find(containers, name, &Container::name);
  return found == containers.end() ? nullptr : found;
}

const Container *containerOf(const Type &type) {
  return type.kind == TypeKind::Standard ? containerNamed(type.name) : nullptr;
}

} // namespace rbt::model
