// How `recipeFor` chooses, and the recipes that only it needs.
#pragma once

#include "Recipes.h"

#include <map>

namespace rbt::emit {

class OwnCall;

/// Keeps the recipe of each record, so that units share it and a record can contain itself.
class Catalogue {
public:
  explicit Catalogue(Context &context) : context(context) {}

  RecipePtr record(model::TypeId type);
  /// A pointer to a record that the library's own functions make; null when they make none.
  RecipePtr handle(model::TypeId pointer);
  /// Whether the recipe of this record is being put together, so that a pointer to it closes a
  /// cycle.
  bool isOpen(model::TypeId type) const;
  /// False while a way to the class through other classes is being sought already.
  bool beginSeeking(model::TypeId type) { return sought.insert(type).second; }
  void endSeeking(model::TypeId type) { sought.erase(type); }
  /// Whether the program releases memory anywhere, and so may own what a struct points to.
  bool programReleases();

  /// A call that tests make on the way to the one under test. Throws Unsupported.
  std::shared_ptr<const OwnCall> ownCall(model::FunctionId function,
                                         std::optional<std::size_t> objectParameter = {});

private:
  class Shared;

  Context &context;
  std::map<model::TypeId, RecipePtr> records;
  std::map<model::TypeId, RecipePtr> handles;
  std::map<model::TypeId, std::shared_ptr<Shared>> open;
  std::vector<RecipePtr> wholes;
  std::set<std::string> openHandles;
  std::set<model::TypeId> sought;
  /// Null while it is being planned.
  std::map<std::pair<model::FunctionId, bool>, std::shared_ptr<const OwnCall>> ownCalls;
  std::optional<bool> releases;
};

Unsupported unbuildable(const model::Type &type);

/// A raw pointer with no length beside it, a smart pointer or a std::function.
RecipePtr indirectRecipe(Context &context, model::TypeId type, const Hints &hints);
/// The buffer behind a pointer that has a length, of no more elements than `limits` allows.
std::shared_ptr<const BufferRecipe> measuredRecipe(Context &context, model::TypeId pointer,
                                                   const Hints &hints, SequenceLimits limits);
Storage storageFor(Context &context, model::TypeId pointer, const Hints &hints);

RecipePtr standardRecipe(Context &context, model::TypeId type, const Hints &hints);
/// A duration, a time point or a path, made from the one value that it holds. Null for other types.
RecipePtr wrapperRecipe(Context &context, model::TypeId type);
RecipePtr arrayRecipe(Context &context, model::TypeId type, model::TypeId element);
RecipePtr stringCharacterRecipe(Context &context, model::TypeId type);

/// One of the members is set.
RecipePtr unionRecipe(Context &context, model::TypeId type, std::vector<MemberRecipe> members);
/// An aggregate that `needsArguments`. `rest` sets the members that do not.
RecipePtr bracedRecipe(Context &context, RecipePtr rest);
/// A struct or union whose members are all inputs.
RecipePtr aggregateRecipe(Context &context, model::TypeId type);
/// An object of a class, from a constructor and then earlier calls of its methods.
RecipePtr objectRecipe(Context &context, model::TypeId type);
enum class HandleAge { New, Used };
/// Null when the library has no function that creates or initialises the record.
RecipePtr handleRecipe(Context &context, model::TypeId pointer, HandleAge age);
/// What the functions that take this typedef of `void *` convert it to, if they agree.
std::optional<model::TypeId> hiddenType(const Context &context, model::TypeId pointer);
/// The same handle, given to the library's function that destroys it when the test ends.
RecipePtr releasedRecipe(Context &context, RecipePtr handle);
/// Whether the function sets up the record that its first parameter points to.
bool isInitialiser(const Context &context, const model::Function &function);

/// Whether a system header declares it and it has one of the names, which spaces separate.
bool isLibraryFunction(const model::Function &function, std::string_view names);
bool opensFiles(const model::Function &function);
bool usesDescriptors(const model::Function &function);

/// An open FILE *, a standard stream, or the path of a file: the input is the file's content.
RecipePtr streamRecipe(Context &context, model::TypeId type);
RecipePtr pathRecipe(Context &context, model::TypeId type);
RecipePtr descriptorRecipe(Context &context, model::TypeId type);
model::ShapeId contentShape(Context &context);
/// "pointer, length", as arguments, for a value of `contentShape`.
std::string defineBytes(Code &code, Datum datum);

} // namespace rbt::emit
