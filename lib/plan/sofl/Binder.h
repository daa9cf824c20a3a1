// What everything that ties one SOFL specification to one program shares.
#pragma once

#include "../Planner.h"

#include <deque>

namespace rbt::plan {

/// A value that is to be laid out.
struct Item {
  std::string name;
  const spec::Type *type = nullptr;
  /// Where mistakes are reported.
  model::Place place;
  Storage storage = Storage::Heap;
  /// Whether the function may change it.
  bool isWritable = true;
  bool isOutput = false;
  /// It is an element, a key or a map's value, which the code has a name of its own for.
  bool isAnonymous = false;
  /// It is an element of an array or a container that is always full.
  bool isRow = false;
  /// Its type's refinement has been applied.
  bool isRefined = false;
  /// The object that the contract says has its length.
  std::optional<Path> length;
  /// Of the object that holds it.
  model::PointerUse use;
  std::uint32_t bitWidth = 0;

  operator AbstractValue() const { return {name, type, place}; }
  /// Something that this value holds.
  Item part(std::string partName, const spec::Type *partType) const;
};

/// An `as ref(...)` whose container has not been found yet. It is sought in each scope outwards.
struct Reference {
  const spec::Layout *layout = nullptr;
  Item item;
  model::TypeId pointer = 0;
  /// The variable that has each element's value and address in turn.
  std::string table;
};

/// How one object is built and read back.
struct Layout {
  RecipePtr recipe = nullptr;
  Reader reader;
  std::vector<Reference> references;
};

/// A placement that is being put together.
struct Placing : Placement {
  explicit Placing(const AbstractValue &value) : Placement{value} {}
  std::vector<Reference> references;
};

class Binder {
public:
  Binder(Planner &planner, const spec::Specification &specification)
      : planner(planner), program(planner.program), specification(specification) {}

  Planner &planner;
  const model::Program &program;
  const spec::Specification &specification;

  /// A layout is known before it is complete, since one of its members may lead back to it.
  struct KnownRecord {
    RecordLayout *layout = nullptr;
    RecipePtr recipe = nullptr;
    /// The shape that stands for the recipe's until there is one.
    std::optional<model::ShapeId> awaitedShape;
  };
  /// By a record type, the C type that holds it, its storage and the first of its mappings.
  std::map<std::tuple<const spec::Type *, model::TypeId, Storage, const spec::Mapping *>,
           std::shared_ptr<KnownRecord>>
      records;

  /// The shapes of the sets that are bit masks.
  std::set<model::ShapeId> masks;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }

  /// Throws InputError, with the specification's line.
  [[noreturn]] void refuse(const model::Place &place, std::string code, std::string message) const;

  /// An identifier that it has not given before.
  std::string uniqueName(std::string_view hint);
  /// The same for file scope: the harness, the oracle and the runtime have no such name.
  std::string freshName(std::string_view hint) { return "rbt_contract_" + uniqueName(hint); }

  PlacementPtr add(Placing placing);
  /// Has `outer` take on all that `inner` needs and takes up.
  void adopt(Placing &outer, PlacementPtr inner) const;
  const std::vector<Reference> &referencesOf(PlacementPtr placement) const {
    return references.at(placement);
  }

  /// Mappings that the specification does not have as such, kept for as long as it is.
  const std::vector<spec::Mapping> &keep(std::vector<spec::Mapping> mappings) {
    return kept.emplace_back(std::move(mappings));
  }

  /// A `given` type is held by numbers everywhere, or by strings everywhere.
  void noteGiven(const spec::Type &given, bool isString, const model::Place &place);
  bool isHeldByStrings(const spec::Type &given) const;

private:
  std::map<std::string, unsigned> uses;
  std::deque<std::vector<spec::Mapping>> kept;
  std::map<const spec::Type *, bool> givenAsString;
  std::map<PlacementPtr, std::vector<Reference>> references;
};

/// " (did you mean 'x'?)", or nothing.
std::string suggestion(const std::string &name, const std::vector<std::string> &candidates);

} // namespace rbt::plan
