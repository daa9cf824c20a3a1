// The user's own code in a refinement: `setup`, `teardown` and `observe`.
#pragma once

#include "layouts/Layout.h"

namespace rbt::emit::binding {

/// One block, as the tests of one function run it: a generated function that is given the
/// parameters which the code names, and that is a method where the function is one.
class UserCode {
public:
  /// Null when the code names something that only other specified functions have.
  static std::shared_ptr<UserCode> of(Binder &binder, const spec::CodeBlock &block,
                                      model::FunctionId function);
  UserCode(Binder &binder, const spec::CodeBlock &block, model::FunctionId function);

  const spec::CodeBlock &block;
  /// The object and the parameters that it needs.
  std::vector<Path> roots;

  bool names(const std::string &name) const { return words.contains(name); }
  /// Has a `setup` see the variable as a plain C value. `holder` is the static that has it boxed.
  void supply(const spec::Variable &variable, const std::string &holder);

  void define(GeneratedFiles &files, model::SourceId source) const;
  /// The call, which for `observe` gives the boxed value.
  std::string call(Code &code, const CallSite &site) const;

private:
  void writeBody(Code &code) const;
  void writeObservation(Code &code, const std::string &text) const;
  std::string macros(const Code &code, bool defines) const;

  Binder &binder;
  const model::Function &function;
  std::string name;
  std::set<std::string> words;
  bool hasObject = false;
  std::vector<std::pair<const spec::Variable *, std::string>> supplied;
};

using UserCodePtr = std::shared_ptr<UserCode>;

/// A value that `observe` reads. `built` sets it, or else those of `setups` that name it; with
/// neither, a test does not choose it.
PlacementPtr placeObserved(Binder &binder, const Item &item, UserCodePtr observe,
                           PlacementPtr built, const std::vector<UserCodePtr> &setups);

} // namespace rbt::emit::binding
