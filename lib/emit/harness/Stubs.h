// Functions that a test stands in for: those with no definition, those that the user named, and
// those that could harm the machine or depend on it.
#pragma once

#include "Context.h"
#include "Recipe.h"
#include "Surroundings.h"

#include <map>
#include <set>

namespace rbt::emit {

class Script;

class Stubs {
public:
  /// Throws InputError when --stub names no function that can be replaced.
  explicit Stubs(Context &context);

  const Surroundings surroundings;

  bool replaces(model::FunctionId function) const { return kinds.contains(function); }
  /// Whether a call of the function would link.
  bool isCallable(model::FunctionId function) const;

  struct Input {
    model::ShapeId shape = 0;
    std::function<void(Code &, Datum)> load;
  };
  /// None unless the function is a stub whose calls have something to give.
  std::optional<Input> inputOf(model::FunctionId function);
  /// What the reader of a unit's results must know of a stub that it reaches, or nothing.
  std::string noteOn(model::FunctionId function) const;

  /// Defines the stubs, and the variables that nothing else defines.
  void write(GeneratedFiles &files);
  std::vector<std::string> linkFlags(Destination destination) const;

  /// Whether tests may write files only in their own folder.
  bool confinesWrites() const;

  /// An identifier that no other stub's code has.
  std::string uniqueName(std::string_view hint);

private:
  enum class Kind { Missing, Replaced, Library, Dangerous, Surrounding };

  void addReplaced(const std::string &name);
  /// The dangerous calls that only a file which is not instrumented can make.
  std::vector<model::Function> unseenDangers(Destination destination) const;
  /// Null when no result can be made.
  std::shared_ptr<const Script> scriptOf(model::FunctionId function);
  void writeBody(Code &code, model::FunctionId function, struct CallSite &site);
  void defineMissing(GeneratedFiles &files, model::FunctionId function);
  void defineBySymbol(GeneratedFiles &files, model::FunctionId function);
  void defineLibraryStub(GeneratedFiles &files, model::FunctionId function);
  void defineReplacement(GeneratedFiles &files, model::FunctionId function);

  Context &context;
  std::map<model::FunctionId, Kind> kinds;
  std::map<model::FunctionId, std::shared_ptr<const Script>> scripts;
  std::map<model::FunctionId, std::string> obstacles;
  std::set<std::string> names;
};

/// A function pointer or std::function whose results are inputs.
RecipePtr callbackRecipe(Context &context, model::TypeId type, model::TypeId signature,
                         const std::string &name);

/// An object of an abstract class, whose pure virtual methods' results are inputs.
RecipePtr mockRecipe(Context &context, model::TypeId type);

} // namespace rbt::emit
