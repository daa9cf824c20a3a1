// The data structures that `as` names. One knows where elements lie, and nothing of what they hold.
#pragma once

#include "Layout.h"

#include "../../harness/Recipes.h"

namespace rbt::emit::binding {

class Structure {
public:
  virtual ~Structure() = default;

  model::TypeId element = 0;
  /// Set for nodes: the members of an element that the structure itself uses.
  std::vector<std::string> links;
  /// As in a Placement.
  std::vector<Path> paths;
  std::vector<Path> prerequisites;
  /// The fields that come before that of the elements.
  std::vector<model::Field> choices;
  SequenceLimits limits;
  /// What has the number of elements, if anything.
  std::optional<Path> count;
  /// Whether a set or map must be met in ascending order.
  bool isOrdered = false;

  struct Entries {
    Item collection;
    Item entry;
    Layout layout;
  };
  /// Takes the choices and then the elements from `record`.
  virtual void build(Code &code, CallSite &site, Datum &record, const Entries &entries) const = 0;
  /// Visits the elements in order, and says what cannot be read back.
  virtual void forEach(Code &code, const CallSite &site, const Visit &visit) const = 0;

protected:
  /// Sets `count`, which must be an integer, and makes it limit the length.
  void countBy(const Binder &binder, const Path &path, const model::Place &place);
};

using StructurePtr = std::shared_ptr<const Structure>;

/// `as array(...)` or `as ring(...)`.
StructurePtr arrayStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                            const spec::Layout &layout);
/// The first `count` elements of an array, or behind a pointer.
StructurePtr countedStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                              const Path &count);
/// `as list(...)` or `as tree(...)`.
StructurePtr nodeStructure(Binder &binder, Scope &scope, const Item &item, const Path &target,
                           const spec::Layout &layout);
/// Whichever of those the layout names; null for any other.
StructurePtr structureOf(Binder &binder, Scope &scope, const Item &item, const Path &target,
                         const spec::Layout &layout);

/// Refuses a path that leads to no integer. A pointer to one will do.
Path integerAt(const Binder &binder, const Path &path, const model::Place &place);

/// `as ref(...)`
PlacementPtr placeReference(Binder &binder, const Item &item, const Path &target,
                            const spec::Layout &layout);
/// The same placement, with those of its references settled whose containers the scope has.
PlacementPtr settleReferences(Binder &binder, Scope &scope, PlacementPtr placement);

} // namespace rbt::emit::binding
