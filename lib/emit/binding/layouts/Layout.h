// How a specification's value is held by the program, in both directions: built from a test's
// input, and read back as an abstract value.
//
// A Layout is about one object, wherever it lies: `seq of int` in a std::vector<int>. A Placement
// is about the objects of a scope that hold a value together: `seq of int` in the first `used`
// elements of `items`. Each is made of the other, so they nest to any depth.
#pragma once

#include "Path.h"

namespace rbt::emit::binding {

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

  /// Something that this value holds.
  Item part(std::string partName, const spec::Type *partType) const;
};

class Join;

/// A mapping, or a piece of a `conc`, on its way to the value that `fields` lead to.
struct Part {
  std::vector<std::string> fields;
  const spec::Mapping *mapping = nullptr;
  std::shared_ptr<Join> join;
  std::size_t piece = 0;
};

/// An `as ref(...)` whose container has not been found yet. It is sought in each scope outwards.
struct Reference {
  const spec::Layout *layout = nullptr;
  Item item;
  model::TypeId pointer = 0;
  /// The variable that has each element's value and address in turn.
  std::string table;
};

/// Is given an lvalue.
using Visit = std::function<void(const std::string &)>;

struct Layout {
  RecipePtr recipe;
  /// Gives code of the type's representation. `object` is evaluated more than once.
  std::function<std::string(Code &, const std::string &object)> read;
  std::vector<Reference> references;
};

class Placement {
public:
  explicit Placement(Item item) : item(std::move(item)) {}
  virtual ~Placement() = default;

  const Item item;
  /// The value's own field comes last. Any before it are choices that the value leaves open, such
  /// as where a ring starts. There are none when nothing is chosen.
  std::vector<model::Field> fields;
  /// The objects that it takes up, the chief one first.
  std::vector<Path> paths;
  /// Those of others that must be built before it.
  std::vector<Path> prerequisites;
  std::vector<Reference> references;
  /// Set when one recipe builds the first of `paths`, and that is all.
  RecipePtr plainRecipe;
  /// Whether its length is known only from the test that built it.
  bool needsNotedLength = false;

  /// Takes one field of `record` for each of `fields`.
  virtual void build(Code &code, CallSite &site, Datum &record) const = 0;
  /// Gives code of the type's representation.
  std::string read(Code &code, const CallSite &site) const;

protected:
  /// No pointer on the way to `paths` is null.
  virtual std::string readValue(Code &code, const CallSite &site) const = 0;
  /// Takes on all that `inner` needs and takes up.
  void adopt(const Placement &inner);
};

using PlacementPtr = std::shared_ptr<Placement>;

/// The default binding of a type, or the one that `mappings` give its elements or fields.
Layout layoutOf(Binder &binder, const Item &item, model::TypeId holder,
                const std::vector<spec::Mapping> &mappings = {});

/// Of a bool, character, number or enumeration; none when the two types do not agree.
std::optional<Layout> scalarLayout(Binder &binder, const Item &item, model::TypeId holder);
/// An abstract bool, character, number or enumerator as a value of the C type.
std::string concreteScalar(const Binder &binder, const Code &code, const Item &item,
                           model::TypeId holder, const std::string &value);

/// A value in the members of a record, except `links`.
Layout membersLayout(Binder &binder, const Item &item, model::TypeId record,
                     const std::vector<spec::Mapping> &mappings,
                     const std::vector<std::string> &links = {});
/// A value whose type has a refinement of its own.
Layout refinedLayout(Binder &binder, const Item &item, model::TypeId holder);

/// The parts that mappings make, less the constants. The scope claims their targets.
std::vector<Part> partsOf(Binder &binder, Scope &scope, const std::vector<spec::Mapping> &mappings,
                          bool inEntry);
/// Those of the parts that lie in one field, as that field sees them.
std::vector<Part> partsWithin(const std::vector<Part> &parts, const std::string &field);

/// By its parts, and otherwise by its name.
PlacementPtr place(Binder &binder, Scope &scope, const Item &item, const std::vector<Part> &parts);
/// A record whose fields lie in the scope.
PlacementPtr placeFields(Binder &binder, Scope &scope, const Item &item,
                         const std::vector<Part> &parts);
/// By default, or as its type's refinement says.
PlacementPtr placeAt(Binder &binder, Scope &scope, const Item &item, const Path &path);
/// As the mapping says.
PlacementPtr placeMapped(Binder &binder, Scope &scope, const Item &item,
                         const spec::Mapping &mapping);
/// `40 ==> age`. It is never read.
PlacementPtr placeConstant(Binder &binder, const Scope &scope, const spec::Mapping &mapping);
/// For a string that the specification leaves out. It is never read either.
PlacementPtr placeEmptyString(Binder &binder, const Path &path);

/// Each `s` and `n` of the predicate's conjuncts `len(s) = n`.
std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> statedLengths(const spec::ExprPtr &predicate);
/// The integer that the contract leaves out and that, by its use or its name, is the length.
std::optional<Path> evidentLength(const Scope &scope, const Path &pointer);
/// Whether building one of `all` builds this too, as its count.
bool isSetByAnother(const Placement &placement, const std::vector<PlacementPtr> &all);

/// Builds a placement that is all of a datum. Its shape is that of `shapeAlone`.
void buildAlone(Code &code, CallSite &site, const Placement &placement, Datum datum);
model::ShapeId shapeAlone(Context &context, const Placement &placement);

/// Puts each placement after its prerequisites, and otherwise keeps the order.
void sortForBuilding(std::vector<PlacementPtr> &placements);

/// Whether a pointer leads to the elements of the type, and not to one object that has them all.
bool pointsToElements(const model::Program &program, const spec::Type &type, model::TypeId pointer,
                      const model::PointerUse &use);
/// Whether the type is a string, and the C type a NUL-terminated one.
bool isCString(const model::Program &program, const spec::Type &type, model::TypeId holder);

/// The element of an array or of a standard sequence container or set; none for any other type.
std::optional<model::TypeId> elementOf(const model::Program &program, model::TypeId container);
void forEachIndex(Code &code, const std::string &count, const Visit &visit);
/// `object[index]`. What a pointer to void leads to are bytes.
std::string elementAt(const Code &code, model::TypeId array, const std::string &object,
                      const std::string &index);
void forEachElement(Code &code, model::TypeId container, const std::string &object,
                    const Visit &visit);

/// One element of a collection. That of a map is a record of "key" and "value".
Item entryOf(Binder &binder, const Item &collection);
model::Uniqueness uniquenessOf(const spec::Type &collection);
/// Gathers the entries that `walk` gives, in their representation, into a collection.
std::string readCollection(Code &code, const Item &collection, const Item &entry,
                           const std::function<void(const Visit &)> &walk, bool mustAscend = false);

[[noreturn]] void refuseBinding(const Binder &binder, const Item &item, model::TypeId holder);

} // namespace rbt::emit::binding
