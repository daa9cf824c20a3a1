// How the members of a struct must agree with each other. Members are those of the Program.
#pragma once

#include "rbt/infer/Facts.h"
#include "rbt/model/Shape.h"

namespace rbt::infer {

/// No member is decided by two of these.
struct MemberRelations {
  /// A pointer with a `length` or an `end`.
  struct Buffer {
    const model::Member *pointer = nullptr;
    const model::Member *length = nullptr;
    const model::Member *end = nullptr;
    /// The length is the room, which is never 0.
    bool isCapacity = false;
    /// Integers that lie below the length, and those that may also equal it.
    std::vector<const model::Member *> indices;
    std::vector<const model::Member *> counts;
    /// Pointers into the same array.
    std::vector<const model::Member *> cursors;
    /// For an array of pointers, the array of integers that has the length behind each.
    const model::Member *elementLengths = nullptr;
    /// Other arrays that have as many elements.
    std::vector<const model::Member *> parallel;
    model::Evidence evidence;
  };
  /// An integer that counts or indexes an array of a fixed length, or is one side of a table.
  struct Range {
    const model::Member *integer = nullptr;
    model::Word least = 0;
    model::Word greatest = 0;
    model::Evidence evidence;
  };
  /// In a node, `back` of the node that `link` leads to points to this one.
  struct BackLink {
    const model::Member *back = nullptr;
    /// Empty where there is no link onwards.
    std::vector<const model::Member *> links;
    model::Evidence evidence;
  };
  /// A list's own struct: its `last` node and its `count`, where it has them, follow from `first`.
  struct List {
    const model::Member *first = nullptr;
    /// A member of the node.
    const model::Member *next = nullptr;
    const model::Member *last = nullptr;
    const model::Member *count = nullptr;
    model::Evidence evidence;
  };
  /// An enum that says which member of a union is set.
  struct TaggedUnion {
    const model::Member *tag = nullptr;
    const model::Member *variants = nullptr;
    /// A member of the union for each enumerator.
    std::vector<const model::Member *> choices;
    model::Evidence evidence;
  };

  std::vector<Buffer> buffers;
  std::vector<Range> ranges;
  std::vector<BackLink> backLinks;
  std::vector<List> lists;
  std::vector<TaggedUnion> taggedUnions;
};

/// `members` are those of the struct and of its bases that a test sets.
MemberRelations relationsAmong(const Facts &facts, model::TypeId record,
                               const std::vector<const model::Member *> &members);

/// The names of the members, of any record, that calls of `roots` can mention.
std::set<std::string> membersMentionedBy(const Facts &facts,
                                         const std::vector<model::FunctionId> &roots);

} // namespace rbt::infer
