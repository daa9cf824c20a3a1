// What inference starts from: the program as tests run it, with stubs in place.
#pragma once

#include "rbt/model/Evidence.h"
#include "rbt/model/Program.h"

#include <memory>
#include <set>
#include <vector>

namespace rbt::infer {

/// It also keeps what has been worked out, so that asking again is cheap.
class Facts {
public:
  explicit Facts(const model::Program &program, std::set<model::FunctionId> stubs = {});
  ~Facts();

  const model::Program &program;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }
  const model::Function &function(model::FunctionId id) const { return program.functions[id]; }
  bool isStub(model::FunctionId id) const { return stubs.contains(id); }

  /// The functions that calls of `roots` can run, those first. A stub calls nothing.
  std::vector<model::FunctionId> reachedFrom(const std::vector<model::FunctionId> &roots) const;
  /// Whether the program releases memory anywhere, and so may own what a struct points to.
  bool programReleases() const;

  struct Memo;
  Memo &memo() const { return *remembered; }

private:
  std::set<model::FunctionId> stubs;
  std::unique_ptr<Memo> remembered;
};

} // namespace rbt::infer
