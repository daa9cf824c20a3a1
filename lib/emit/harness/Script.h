// What the successive calls of a stub give. It is an input like any other.
#pragma once

#include "Contract.h"
#include "Recipe.h"

namespace rbt::emit {

class Script {
public:
  struct Signature {
    std::string name;
    model::TypeId result = 0;
    std::vector<model::Parameter> parameters;
    bool resultMayBeNull = false;
    /// A callback that takes a buffer reads into it, whatever it is called.
    bool isCallback = false;
    /// Its callers only test the result, so that it need not be the number of bytes read.
    bool resultIsOnlyTested = false;
  };

  /// Throws Unsupported when no result can be made.
  Script(Context &context, Signature signature);

  /// A sequence with an element for each call. None when the calls have nothing to give.
  std::optional<model::ShapeId> shape;

  /// Stores the calls' values for the stub, which must be in the same file.
  void load(Code &code, Datum datum) const;
  /// Sets the out-parameters, and defines the result.
  void play(Code &code, CallSite &site) const;

private:
  /// One thing that a call gives.
  struct Slot {
    std::string name;
    /// Null for bytes that go into a buffer.
    RecipePtr recipe;
    /// None for the result.
    std::optional<std::size_t> parameter;
    std::size_t lengthParameter = 0;
    bool isHeldByPointer = false;
    /// The out-parameter that is told how many bytes went into the buffer.
    std::optional<std::size_t> countParameter;
    /// The length of an array that is declared with one, in place of `lengthParameter`.
    std::uint64_t fixedLength = 0;
  };

  void addOutParameters(Context &context);
  void addResult(Context &context);
  std::string declareState(Code &code) const;
  void loadSlot(Code &code, const Slot &slot, const std::string &place, Datum datum) const;
  void defineResult(Code &code, CallSite &site, const std::string &value) const;

  Signature signature;
  std::string stateName;
  std::vector<Slot> slots;
  /// The result is the number of bytes that went into the buffer.
  bool countsBytes = false;
  /// The result is as much fresh memory as these parameters' product.
  std::vector<std::size_t> allocatedSizes;
};

/// "R name(T1 a, T2 b) const", with the parameters' names in `site`. `first` goes before them.
std::string declareFunction(Code &code, const model::Function &function, const std::string &name,
                            CallSite &site, const std::string &first = "");

/// `return` with the result of a call site, if it has one.
void writeReturn(Code &code, model::TypeId result, const CallSite &site);

} // namespace rbt::emit
