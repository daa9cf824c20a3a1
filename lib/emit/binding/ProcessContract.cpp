#include "ProcessContract.h"

#include "../harness/Literals.h"
#include "ValidShapes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::emit::binding {
namespace {

class ProcessContract : public Contract {
public:
  ProcessContract(Bindings &bindings, const BoundContract &contract)
      : bindings(bindings), contract(contract), bound(contract.bound) {
    for (const BoundVariable &each : bound.variables)
      llvm::append_range(inputs, each.fields);
    for (const Path &path : bound.builtPaths()) {
      const Path &root = path.root();
      if (root.kind == Path::Kind::Parameter)
        boundParameters.insert(root.index);
      if (root.kind == Path::Kind::Global)
        boundGlobals.insert(root.index);
      setsState |= root.kind == Path::Kind::Global || root.kind == Path::Kind::Object;
    }
    setsState |= llvm::any_of(
        bound.blocks, [](const UserCodePtr &each) { return each->block.kind == BlockKind::Setup; });
    if (bound.blocks.empty())
      offerNulls();
    offerMissingFiles();
    if (!spec::isTrue(*bound.process.post)) {
      std::vector<model::Probe> &probes = bound.binder.context.probes.probes;
      verdict = probes.size();
      probes.push_back(verdictOn(*bound.process.post));
    }
  }

  void describe(model::Unit &unit) const override {
    unit.process = bound.process.name;
    unit.validInput = validInputOf(bound, unit.input, bound.process.pre);
    model::ShapeTable &shapes = bound.binder.context.shapes;
    model::Shape never = model::integerShape(1, false);
    never.greatest = 0;
    const model::ShapeId zero = bound.binder.context.addShape(never);
    for (model::Field &field : shapes[unit.validInput].fields)
      if (field.shape == nullChoice)
        field.shape = zero;
    llvm::append_range(unit.notes, bound.process.notes);
    if (verdict)
      unit.contractProbes.push_back(*verdict);
    describeChecks(unit, contract.own);
    bindings.describeNestedCalls(unit, {*bound.process.function});
  }

  void build(Code &code, Datum &record, CallSite &site) const override {
    bound.buildConstants(code, site);
    for (const BoundVariable &each : bound.variables)
      bound.build(code, site, each, record);
    nulls.clear();
    for (const std::size_t index : testedPointers)
      takeNull(code, site, index, record.next());
    for (const std::string &file : files)
      takeMissingFile(code, file, record.next());
  }

  void before(Code &code, const CallSite &site) const override {
    if (const std::string setup = bound.callBlocks(code, site, BlockKind::Setup); !setup.empty())
      code.line("{}", setup);
    const std::string teardown = bound.callBlocks(code, site, BlockKind::Teardown);
    if (!nulls.empty() && !code.exporting())
      code.line("if (({}) && rbt_is_judging())\nreturn;", llvm::join(nulls, " || "));
    call = contract.beginOwnCall(code, site,
                                 teardown.empty() ? "return;" : "{ " + teardown + " return; }",
                                 CallChecks::State::Built, llvm::join(nulls, " || "));
  }

  void after(Code &code, const CallSite &site) const override {
    if (code.exporting())
      contract.endOwnCall(code, call, site);
    else
      judge(code, site);
    if (const std::string teardown = bound.callBlocks(code, site, BlockKind::Teardown);
        !teardown.empty())
      code.line("{}", teardown);
  }

private:
  using BlockKind = spec::CodeBlock::Kind;

  /// A pointer that the code tests, and that the contract gives no nil, can be null outside `pre`.
  void offerNulls() {
    Context &context = bound.binder.context;
    for (const std::size_t index : boundParameters) {
      const model::Parameter &parameter = bound.function.parameters[index];
      const bool hasNil = llvm::any_of(bound.variables, [&](const BoundVariable &each) {
        const Path *path = each.chiefPath();
        return path && path->kind == Path::Kind::Parameter && path->index == index &&
               !each.is(spec::VariableKind::Output) && canBeNull(each);
      });
      if (hasNil || !parameter.use.comparedWithNull ||
          context.type(parameter.type).kind != model::TypeKind::Pointer)
        continue;
      testedPointers.push_back(index);
      offerChoice(parameter.name + " is null");
    }
  }

  /// A file that holds state can be missing outside `pre`.
  void offerMissingFiles() {
    for (const BoundVariable &each : bound.variables)
      if (const spec::Mapping *mapping = bound.binder.specification.mappingOf(*each.variable);
          mapping && mapping->layout.kind == spec::LayoutKind::File && !each.fields.empty())
        offerChoice(files.emplace_back(mapping->layout.fileName) + " is missing");
  }

  void offerChoice(const std::string &name) {
    if (!nullChoice)
      nullChoice = bound.binder.context.addShape(model::integerShape(1, false));
    inputs.push_back({name, *nullChoice});
  }

  void takeMissingFile(Code &code, const std::string &file, Datum choice) const {
    const auto remove = [&] { code.line("rbt_write_lines({}, rbt_nil());", stringLiteral(file)); };
    if (!choice.value()) {
      takeChoice(code, remove);
    } else if (choice.value()->word) {
      remove();
      nulls = {"1"};
    }
  }

  /// In a harness: the next word says whether `leavePre` runs.
  void takeChoice(Code &code, const std::function<void()> &leavePre) const {
    code.line("const int {} = *rbt_input++;", nulls.emplace_back(code.fresh("is null")));
    code.block(fmt::format("if ({})", nulls.back()), [&] {
      code.line("rbt_reject();");
      leavePre();
    });
  }

  bool canBeNull(const BoundVariable &each) const {
    const spec::Mapping *mapping = bound.binder.specification.mappingOf(*each.variable);
    return each.variable->type->is(spec::TypeKind::Optional) ||
           (mapping && (mapping->layout.kind == spec::LayoutKind::List ||
                        mapping->layout.kind == spec::LayoutKind::Tree));
  }

  void takeNull(Code &code, CallSite &site, std::size_t index, Datum choice) const {
    const model::Parameter &parameter = bound.function.parameters[index];
    if (choice.value() && choice.value()->word) {
      site.arguments[index] = defineEmpty(code, code.type(parameter.type).unqualified, "null");
      nulls = {"1"};
    } else if (!choice.value()) {
      takeChoice(code, [&] { code.line("{} = 0;", site.arguments[index]); });
    }
  }

  void judge(Code &code, const CallSite &site) const {
    code.block(fmt::format("if (!{})", contract.own.after(code, call, site)), [&] {
      // No field shows the value that a definition gave.
      for (const BoundVariable &each : bound.variables)
        if (const spec::Variable &variable = *each.variable; each.definition)
          code.line("rbt_explain({}, {});",
                    stringLiteral((each.mayChange ? "~" : "") + variable.name),
                    box(*variable.type, contract.own.initialValue(call, variable)));
      code.line("rbt_require(0);");
    });
    // A check that gives no verdict has ended the test.
    code.block(fmt::format("if ({}.admission == {})", call, static_cast<int>(Admission::Judged)),
               [&] {
                 code.line("rbt_judged();");
                 if (verdict)
                   code.line("RBT_MARK({});", *verdict);
               });
  }

  Bindings &bindings;
  const BoundContract &contract;
  const BoundProcess &bound;
  std::vector<std::size_t> testedPointers;
  std::vector<std::string> files;
  std::optional<model::ShapeId> nullChoice;
  std::optional<model::ProbeId> verdict;
  /// Of the call that is being written: its variable, and the tests for its null pointers.
  mutable std::string call;
  mutable std::vector<std::string> nulls;
};

} // namespace

std::unique_ptr<Contract> processContract(Bindings &bindings, const BoundContract &contract) {
  return std::make_unique<ProcessContract>(bindings, contract);
}

model::ShapeId validInputOf(const BoundProcess &bound, model::ShapeId input,
                            const spec::ExprPtr &pre) {
  Context &context = bound.binder.context;
  ValidShapes valid(bound.binder);
  std::vector<model::Field> fields = context.shapes[input].fields;
  for (const BoundVariable &each : bound.variables) {
    const auto field = llvm::find_if(fields, [&](const model::Field &candidate) {
      return !each.fields.empty() && candidate.shape == each.fields.back().shape &&
             llvm::StringRef(candidate.name).rtrim('\'') == each.fields.back().name;
    });
    if (field == fields.end())
      continue;
    if (each.definition) {
      model::Shape zero = context.shapes[field->shape];
      zero.least = zero.greatest = 0;
      field->shape = context.addShape(std::move(zero));
      continue;
    }
    field->shape = valid.add(*each.variable, field->shape);
    for (const BoundVariable &length : bound.variables)
      if (length.hasInitial && length.fields.empty() && length.variable->name == field->lengthName)
        valid.addLength(*length.variable, field->shape);
  }
  for (const spec::ExprPtr &invariant : bound.invariants)
    valid.assume(invariant);
  valid.assume(pre);
  return context.addRecord(std::move(fields));
}

} // namespace rbt::emit::binding
