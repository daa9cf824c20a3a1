#include "SequenceDriver.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::sequences {

SequenceDriver::SequenceDriver(binding::Bindings &bindings,
                               const std::vector<const spec::Call *> &calls,
                               const std::vector<spec::ExprPtr> &predicates, bool buildsState)
    : cast(bindings, calls, predicates, buildsState) {
  source = cast.home();
}

void SequenceDriver::plan(const std::vector<model::Field> &own,
                          const std::vector<const Step *> &steps) {
  Context &context = cast.context;
  std::set<model::GlobalId> boundGlobals;
  for (const Operation &operation : cast.operations.all) {
    roots.push_back(*operation.bound.process.function);
    for (const binding::Path &path : operation.bound.builtPaths())
      if (path.root().kind == binding::Path::Kind::Global)
        boundGlobals.insert(path.root().index);
  }
  llvm::append_range(roots, cast.operations.subjects.makers());
  llvm::append_range(roots, context.callsToBuild(own));
  environment.emplace(context, roots, Environment::Globals::LeftAlone, boundGlobals);
  std::vector<model::Field> fields = environment->inputs();
  llvm::append_range(fields, cast.operations.subjects.inputs());
  llvm::append_range(fields, own);
  unit.input = context.addRecord(std::move(fields));
  unit.output = context.addRecord({});
  unit.operations = cast.operations.names;
  for (const Step *step : steps)
    step->describe(unit);
  for (const Operation &operation : cast.operations.all)
    describeChecks(unit, operation.contract.own);
  cast.bindings.describeNestedCalls(unit, roots);
}

void SequenceDriver::begin(Code &code, Datum &input) const {
  includeRuntime(code);
  environment->build(code, input);
  cast.operations.subjects.begin(code, input);
}

} // namespace rbt::emit::sequences
