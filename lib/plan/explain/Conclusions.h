// What explaining a unit's program and explaining its recipes share.
#pragma once

#include "rbt/plan/Explain.h"

#include <set>

namespace rbt::plan {

class Conclusions {
public:
  using Topic = Conclusion::Topic;

  Conclusions(const model::Program &program, const Plan &plan) : program(program), plan(plan) {}

  const model::Program &program;
  const Plan &plan;
  std::vector<Conclusion> all;
  /// The function whose arguments and object are being explained.
  const model::Function *called = nullptr;

  /// A statement that has been made already is left out.
  void add(Topic topic, std::string statement, std::optional<model::Evidence> evidence = {},
           std::string overruling = "") {
    if (made.insert(statement).second)
      all.push_back({topic, std::move(statement), std::move(evidence), std::move(overruling)});
  }

  /// How the object that a test knows as `name` is made and ended, and all that lies in it.
  void addRecipe(const Recipe &recipe, const std::string &name);
  /// What a stub or a callback gives.
  void addScript(const Script &script, const std::string &name, const std::string &overruling);
  /// A contract for `called` that has only this in its `refine`.
  std::string contractWith(const std::string &refinement) const;
  /// "a, b, c"
  std::string namesOf(const Repetition &calls) const;

private:
  std::set<std::string> made;
  std::set<RecipePtr> seen;
};

} // namespace rbt::plan
