#include "SequenceDriver.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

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

void SequenceDriver::runBlocks(Code &code, spec::CodeBlock::Kind kind) const {
  const std::vector<spec::CodeBlock> &blocks = cast.binder.specification.codeBlocks;
  const Subjects &subjects = cast.operations.subjects;
  const std::string absent = "rbt_absent";
  bool hasRun = !std::ranges::count(blocks, kind, &spec::CodeBlock::kind);
  for (auto operation = cast.operations.all.begin();
       !hasRun && operation != cast.operations.all.end(); ++operation)
    inSourceOf(code, *operation, "run blocks", [&](Code &there) {
      CallSite site = siteOf(there, subjects, *operation,
                             [&](std::size_t subject) { return !subjects.mayBeAbsent(subject); });
      std::ranges::replace(site.arguments, std::string(), absent);
      site.object = site.object.empty() ? absent : site.object;
      const std::string statements = operation->bound.callBlocks(there, site, kind);
      if (llvm::StringRef(statements).contains(absent))
        throw Unsupported(
            "a 'setup' or 'teardown' block names something that only one of its calls has");
      hasRun = !statements.empty();
      if (hasRun)
        there.line("{}", statements);
    });
}

void SequenceDriver::tearDownLater(Code &code) const {
  using Kind = spec::CodeBlock::Kind;
  if (!std::ranges::count(cast.binder.specification.codeBlocks, Kind::Teardown,
                          &spec::CodeBlock::kind))
    return;
  const std::string &name =
      cast.binder.nameFor("tear down " + model::toString(unit.place), "tear down");
  binding::defineOnce(code.files, source, name, [&](Code &body) {
    runBlocks(body, Kind::Teardown);
    return fmt::format("static void {}(void *rbt_nothing)", name);
  });
  code.line("rbt_defer({}, 0);", name);
}

} // namespace rbt::emit::sequences
