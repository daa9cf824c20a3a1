// The recipes. `recipeFor` chooses from the C type alone; a contract that knows better puts the
// others together itself. Each throws Unsupported for a type that it cannot build.
#pragma once

#include "Context.h"
#include "Recipe.h"

#include <vector>

namespace rbt::emit {

/// What is known of an object besides its type.
struct Hints {
  /// The parameter's, member's or global's.
  std::string name;
  model::PointerUse use;
  bool isParameter = false;
  /// The function neither keeps nor releases it, so the test must release it.
  bool isOnlyLent = false;
  /// Of a container that may be empty, so that a tree of them needs no null to end.
  bool isElement = false;
};

/// Any value that the code may fairly be given.
RecipePtr recipeFor(Context &context, model::TypeId type, const Hints &hints = {});

/// None when nothing of the type can be seen from outside, or would be the same in the next run.
std::optional<Observer> observerFor(Context &context, model::TypeId type);
/// A pointer or std::optional, and what it holds when it holds something. A test has no
/// expectation of whether a pointer is null that it has itself given.
Observer nullableObserver(Context &context, const Observer &pointee, bool isGiven = false,
                          bool dereferences = true);
/// A `char *` that is null or a string.
Observer stringObserver(Context &context, model::TypeId pointer, bool isGiven = false);
/// The first `count` elements behind a pointer. `count` is an expression.
std::optional<Observer>
elementsObserver(Context &context, model::TypeId element,
                 const std::function<std::string(const std::string &)> &count);

/// Every value of a bool, character, integer, real or enum type.
model::Shape scalarShape(const model::Type &type, std::uint32_t bitWidth = 0);
/// `shape` is any scalar shape whose values the type holds.
RecipePtr scalarRecipe(Context &context, model::TypeId type, const model::Shape &shape);

/// An integer from `least` to `greatest`, or to the type's greatest if that is less.
RecipePtr rangeRecipe(Context &context, model::TypeId type, model::Word least,
                      model::Word greatest);

std::string scalarLiteral(const Code &code, model::TypeId type, model::Word word);

/// The bounds, order and uniqueness of a sequence. Its kind and element are filled in.
using SequenceLimits = model::Shape;

/// A sequence of bytes as a string.
std::string bytesOf(const model::Value &sequence);
/// "{a, b}", when each element has a literal.
std::optional<std::string> listLiteral(Code &code, const Recipe &element,
                                       const model::Value &sequence);
/// Fills the first `length` elements of anything that takes a subscript.
void fillElements(Code &code, const Recipe &element, const std::string &array,
                  const std::string &length, Datum datum);

/// A NUL-terminated string in a `char *` or a `char[N]`, wide characters too.
RecipePtr cStringRecipe(Context &context, model::TypeId type, SequenceLimits limits = {},
                        Storage storage = Storage::Test);

/// A `T[N]` or std::array, or a standard string, string_view, span, sequence container or set. An
/// array is filled whole, unless `limits` has a greatest length.
RecipePtr sequenceRecipe(Context &context, model::TypeId type, RecipePtr element,
                         SequenceLimits limits = {});

/// A standard map. The elements of its shape are records of "key" and "value".
RecipePtr mapRecipe(Context &context, model::TypeId type, RecipePtr key, RecipePtr value,
                    SequenceLimits limits = {});

/// A pointer to exactly as many elements as the sequence has. It is never null.
class BufferRecipe : public Recipe {
public:
  using Recipe::Recipe;
  struct Buffer {
    std::string pointer;
    std::string length;
  };
  /// What makes the buffer longer than its sequence. Each text is an expression, or empty.
  struct Room {
    std::string least;
    std::string spare;
    std::uint32_t timesLength = 1;
  };
  virtual Buffer defineBuffer(Code &code, std::string_view hint, Datum datum,
                              const Room &room) const = 0;
  Buffer defineBuffer(Code &code, std::string_view hint, Datum datum) const {
    return defineBuffer(code, hint, datum, {});
  }
};
std::shared_ptr<const BufferRecipe> bufferRecipe(Context &context, model::TypeId pointer,
                                                 RecipePtr element, SequenceLimits limits = {},
                                                 Storage storage = Storage::Test,
                                                 std::uint32_t zeroesAfter = 0);

/// Defines a pointer to `count` zeroed elements for a function to fill, and gives its name.
std::string defineRoom(Code &code, model::TypeId pointer, std::string_view hint,
                       const std::string &count, Storage storage = Storage::Test);

/// A raw or smart pointer to one object, with that object's shape.
RecipePtr pointerRecipe(Context &context, model::TypeId pointer, RecipePtr pointee,
                        Storage storage = Storage::Test);

/// nil, or what `present` builds: a value of the pointer type itself, or std::optional's argument.
RecipePtr optionalRecipe(Context &context, model::TypeId type, RecipePtr present);

struct MemberRecipe {
  /// The field's name in the shape.
  std::string name;
  /// What follows the dot in code. Empty when the recipe fills in the object itself.
  std::string member;
  RecipePtr recipe;
  /// The member that is given the length, when `recipe` is a BufferRecipe.
  std::string lengthMember;
  /// Or the member that points just past its end.
  std::string endMember;
  bool isConst = false;
};
/// Statements that make an object's members agree, such as those that set a list's back links.
using Finisher = std::function<void(Code &, const std::string &object)>;
/// A struct or class that starts zeroed or default-constructed and then has these members set.
RecipePtr structRecipe(Context &context, model::TypeId type, std::vector<MemberRecipe> members,
                       std::vector<Finisher> finishers = {});

/// An object that stays zeroed or default-constructed. Its shape is an empty record.
RecipePtr blankRecipe(Context &context, model::TypeId type);

/// An object that one of its class's public constructors makes, and that has had no other call.
RecipePtr constructedRecipe(Context &context, model::TypeId type);

} // namespace rbt::emit
