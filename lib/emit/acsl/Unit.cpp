#include "Unit.h"

#include "../binding/Monitors.h"
#include "Inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::emit::acsl {
namespace {

using Clauses = Checks::Clauses;

class AcslUnit : public Contract {
public:
  AcslUnit(Context &context, const Checks &checks, NestedCalls nested)
      : context(context), checks(checks), own(context, checks), nested(std::move(nested)),
        compiled(this->nested.checks) {
    inputs = own.fields;
    boundGlobals = own.globals;
    setsState = !boundGlobals.empty();
    for (std::size_t index = 0; index < checks.function.parameters.size(); ++index)
      boundParameters.insert(index);
    for (const Clauses clauses : {Clauses::Admission, Clauses::Ensures, Clauses::Assigns})
      compiled.push_back(checks.compile(clauses));
  }

  void describe(model::Unit &unit) const override {
    unit.process = checks.process.name;
    llvm::append_range(unit.notes, checks.process.notes);
    llvm::append_range(unit.notes, nested.notes);
    for (const std::string &name : checks.unwatched)
      unit.notes.push_back("not checked: whether " + name +
                           " keeps its value, since it is too large");
    llvm::SetVector<model::ProbeId> probes;
    llvm::SetVector<model::AtomId> atoms;
    for (const auto &[index, check] : llvm::enumerate(compiled)) {
      // The clauses of other contracts are for their own units to judge.
      for (const model::ProbeId probe : check.probes)
        if (index >= nested.checks.size() ||
            context.probes.probes[probe].kind != model::ProbeKind::Verdict)
          probes.insert(probe);
      atoms.insert(check.atoms.begin(), check.atoms.end());
    }
    unit.contractProbes.assign(probes.begin(), probes.end());
    unit.contractAtoms.assign(atoms.begin(), atoms.end());
    model::Shape valid = context.shapes[unit.input];
    for (const auto &[field, shape] :
         llvm::zip(llvm::reverse(valid.fields), llvm::reverse(own.validShapes)))
      field.shape = shape;
    unit.validInput = context.addShape(std::move(valid));
  }

  void build(Code &code, Datum &record, CallSite &call) const override {
    own.build(code, record, call);
  }

  void before(Code &code, const CallSite &call) const override {
    code.line("if (!rbt_admit({}))\nreturn;", checks.holds(code, Clauses::Admission, call));
    if (nested.ofItself)
      binding::bypassMonitor(code, *checks.process.function);
  }

  void after(Code &code, const CallSite &call) const override {
    code.block("if (rbt_is_judging())", [&] {
      if (!code.exporting())
        code.line("rbt_judge_own_call({:d});",
                  context.program.settings.sanitize != model::Sanitize::Off);
      checks.judge(code, call,
                   [](const std::string &holds) { return "rbt_require(" + holds + ")"; });
      if (!code.exporting())
        code.line("rbt_judged();");
    });
  }

private:
  Context &context;
  const Checks &checks;
  const Inputs own;
  const NestedCalls nested;
  std::vector<OracleFunction> compiled;
};

} // namespace

std::unique_ptr<Contract> unitOf(Context &context, const Checks &checks, NestedCalls nested) {
  if (!checks.process.memory.obstacle.empty())
    throw Unsupported(checks.process.memory.obstacle);
  return std::make_unique<AcslUnit>(context, checks, std::move(nested));
}

} // namespace rbt::emit::acsl
