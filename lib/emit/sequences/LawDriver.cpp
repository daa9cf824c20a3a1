// A law's unit builds a state, runs one side, builds the same state again and runs the other.
#include "../binding/ValidShapes.h"
#include "../harness/Literals.h"
#include "Drivers.h"
#include "SequenceDriver.h"
#include "Words.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::sequences {
namespace {

std::vector<const spec::Call *> callsOf(const spec::Law &law) {
  std::vector<const spec::Call *> calls = addressesOf(law.left);
  if (law.right)
    llvm::append_range(calls, addressesOf(*law.right));
  return calls;
}

std::string textOf(const std::vector<spec::Call> &side) {
  const auto texts = llvm::map_range(side, [](const spec::Call &call) { return call.text; });
  return side.empty() ? "skip" : llvm::join(texts, "; ");
}

/// As rbt_without takes it.
std::string routeOf(const spec::Exception &exception) {
  const spec::Type *type = exception.variable->type;
  std::string route;
  for (const std::string &field : exception.fields) {
    while (type->element)
      type = type->element;
    route += fmt::format("{}, ", *type->fieldIndex(field));
    type = type->fields[*type->fieldIndex(field)].type;
  }
  return "{" + route + "-1}";
}

class LawDriver : public SequenceDriver {
public:
  LawDriver(binding::Bindings &bindings, const spec::Law &law)
      : SequenceDriver(bindings, callsOf(law), {law.pre, law.expect}, true), law(law) {
    unit.kind = model::UnitKind::Law;
    unit.place = law.place;
    std::vector<model::Field> fields;
    for (const State::Held &each : cast.state.held)
      if (cast.state.startsWithTheTest(each))
        built.push_back(&each);
    for (const State::Held *each : built)
      llvm::append_range(fields, each->bound.fields);
    for (const spec::Variable *parameter : law.parameters)
      fields.push_back({parameter->name, parameterShapes.emplace_back(
                                             shapeOfParameter(cast, *parameter, callsOf(law)))});
    std::vector<const Step *> all;
    for (const spec::Call *call : callsOf(law)) {
      all.push_back(&steps.emplace_back(cast, *call, Step::Constants::Fixed));
      llvm::append_range(fields, all.back()->fields);
    }
    // The search takes a field with a role for an object of one function.
    for (model::Field &field : fields)
      field.role = model::Role::Part;
    describePredicate(cast, unit, law.pre, model::FailureKind::Precondition);
    describePredicate(cast, unit, law.expect, model::FailureKind::Expect);
    plan(fields, all);
    planValidInput(fields.size());
    planComparison();
    if (runsTwice())
      planRestoring();
  }

  void write(Code &code, Datum input, const Recording *) const override {
    const Datum start = input;
    const std::string first = runsTwice() ? saveStart(code) : "";
    begin(code, input);
    cast.state.build(code, input);
    runBlocks(code, spec::CodeBlock::Kind::Setup);
    tearDownLater(code);
    Values values(cast.state, cast.binder);
    for (const auto &[parameter, shape] : llvm::zip(law.parameters, parameterShapes))
      values.choose(code, *parameter, shape, input.next());
    const std::vector<std::string> initial = assume(code, values);
    Values rightValues = values;
    for (std::size_t i = 0; i < law.left.size(); ++i)
      steps[i].write(code, values, input);
    const std::vector<std::string> left = readCompared(code, "left");
    if (law.expect)
      values.capture(code, law.expect, false);
    if (runsTwice())
      startAgain(code, start, first);
    for (std::size_t i = law.left.size(); i < steps.size(); ++i)
      steps[i].write(code, rightValues, input);
    compare(code, left, runsTwice() ? readCompared(code, "right") : initial);
    values.terms.merge(rightValues.terms);
    if (law.expect) {
      code.comment("expect " + law.expect->text);
      require(code, values.check(code, [&](Oracle &oracle) {
        return oracle.predicate(law.expect, model::FailureKind::Expect);
      }));
    }
    if (!code.exporting())
      code.line("rbt_judged();");
  }

private:
  bool runsTwice() const { return law.right && !law.right->empty(); }

  std::vector<spec::ExprPtr> invariants() const {
    std::vector<spec::ExprPtr> all = cast.binder.specification.invariants;
    std::erase_if(all, [&](const spec::ExprPtr &invariant) {
      return llvm::any_of(cast.binder.specification.state, [&](const spec::Variable *variable) {
        return spec::mentions(invariant, *variable) &&
               llvm::none_of(
                   built, [&](const State::Held *each) { return &each->variable() == variable; });
      });
    });
    return all;
  }

  /// The first call of a side starts from the law's own state, so its `pre` narrows the inputs too.
  static spec::ExprPtr firstPreOf(const std::vector<spec::Call> &side) {
    if (side.empty() || !side[0].process)
      return spec::makeBool(true);
    std::map<const spec::Variable *, spec::ExprPtr> arguments;
    for (const auto &[parameter, argument] : llvm::zip(side[0].parameters, side[0].arguments))
      if (argument)
        arguments[parameter] = argument;
    return spec::substitute(side[0].process->pre, arguments);
  }

  /// The input ends with the law's `own` fields, whose first are those of its state and parameters.
  void planValidInput(std::size_t own) {
    binding::ValidShapes valid(cast.binder);
    std::vector<model::Field> fields = cast.context.shapes[unit.input].fields;
    auto next = fields.end() - static_cast<std::ptrdiff_t>(own);
    for (const State::Held *each : built) {
      next += std::ssize(each->bound.fields);
      if (!each->bound.fields.empty() && !each->bound.definition)
        next[-1].shape = valid.add(each->variable(), next[-1].shape);
    }
    for (const spec::Variable *parameter : law.parameters) {
      next->shape = valid.add(*parameter, next->shape);
      ++next;
    }
    for (const spec::ExprPtr &invariant : invariants())
      valid.assume(invariant);
    valid.assume(law.pre);
    valid.assume(firstPreOf(law.left));
    if (law.right)
      valid.assume(firstPreOf(*law.right));
    unit.validInput = cast.context.addRecord(std::move(fields));
  }

  void planComparison() {
    for (const State::Held &each : cast.state.held)
      if (law.right && (runsTwice() || llvm::is_contained(built, &each)) &&
          llvm::none_of(law.except, [&](const spec::Exception &exception) {
            return exception.variable->name == each.variable().name && exception.fields.empty();
          }))
        compared.push_back(&each.variable());
    if (law.right && compared.empty() && !law.expect)
      throw Unsupported(
          "its sides leave no state to compare; declare it with 'var', or add an 'expect'");
  }

  void planRestoring() {
    const model::Program &program = cast.context.program;
    for (const model::FunctionId id : cast.context.reachedFrom(roots)) {
      const model::Function &function = program.functions[id];
      if (function.hasMutableStaticLocals && !function.inSystemHeader)
        throw Unsupported(fmt::format(
            "its second side cannot start as the first did, since {} has a static local "
            "variable; make that a static of the file",
            function.name));
      for (const model::GlobalId global : function.writtenGlobals)
        if (!program.globals[global].inSystemHeader &&
            program.types[program.globals[global].type].isCopyable)
          restored.insert(global);
    }
    for (const State::Held *each : built)
      if (each->bound.placement && !each->bound.fields.empty())
        for (const binding::Path &path : each->bound.placement->paths)
          if (path.root().kind == binding::Path::Kind::Global)
            restored.insert(path.root().index);
  }

  /// In a target, gives the variable that has the start of the input.
  std::string saveStart(Code &code) const {
    includeRuntime(code);
    code.line("rbt_begin_saving();");
    for (const model::GlobalId id : restored) {
      const model::Global &global = cast.context.program.globals[id];
      code.inSource(global.source, "save " + global.name, [&](Code &there) {
        includeRuntime(there);
        if (isPlainData(cast.context.program, global.type))
          there.line("rbt_save_bytes(&{0}, sizeof {0});", global.name);
        else
          there.line("rbt_save_object({});", global.name);
      });
    }
    if (code.exporting())
      return "";
    std::string first = code.fresh("first");
    code.line("const rbt_word *{} = rbt_input;", first);
    return first;
  }

  void startAgain(Code &code, Datum start, const std::string &first) const {
    const std::string rest = code.fresh("rest");
    code.line("");
    code.comment("The right side starts from the same state.");
    runBlocks(code, spec::CodeBlock::Kind::Teardown);
    code.line("rbt_restore_saved();");
    if (!code.exporting()) {
      code.line("rbt_step(\"== (from the same state)\", \"\");");
      code.line("const rbt_word *{} = rbt_input;", rest);
      code.line("rbt_input = {};", first);
    }
    begin(code, start);
    cast.state.build(code, start);
    runBlocks(code, spec::CodeBlock::Kind::Setup);
    if (!code.exporting())
      code.line("rbt_input = {};", rest);
  }

  /// Rejects a start that the law does not speak of. Gives the compared variables' values in it.
  std::vector<std::string> assume(Code &code, Values &values) const {
    code.line("rbt_begin_reading();");
    std::map<const spec::Variable *, std::string> state;
    for (const State::Held *each : built)
      state[&each->variable()] = values.captureStart(code, each->variable());
    std::vector<std::string> checks{"rbt_end_reading()"};
    for (const State::Held *each : built)
      checks.push_back(
          values.check(code, [&](Oracle &oracle) { return oracle.conformance(each->variable()); }));
    for (const spec::ExprPtr &invariant : invariants())
      checks.push_back(values.check(code, [&](Oracle &oracle) {
        return oracle.predicate(invariant, model::FailureKind::Precondition);
      }));
    std::erase(checks, "1");
    code.block(fmt::format("if (!({}))", llvm::join(checks, " &&\n")), [&] {
      code.line("rbt_refuse_state();");
      code.line("return;");
    });
    for (const spec::Variable *parameter : law.parameters)
      values.assumeInType(code, *parameter);
    if (!spec::isTrue(*law.pre))
      code.block(fmt::format("if (!{})", values.check(code,
                                                      [&](Oracle &oracle) {
                                                        return oracle.predicate(
                                                            law.pre,
                                                            model::FailureKind::Precondition);
                                                      })),
                 [&] {
                   code.line("rbt_refuse_inputs();");
                   code.line("return;");
                 });
    std::vector<std::string> initial;
    initial.reserve(compared.size());
    for (const spec::Variable *variable : compared)
      initial.push_back(state[variable]);
    return initial;
  }

  std::vector<std::string> readCompared(Code &code, const std::string &side) const {
    std::vector<std::string> values;
    if (compared.empty())
      return values;
    code.line("rbt_begin_reading();");
    for (const spec::Variable *variable : compared)
      values.push_back(cast.state.read(code, *variable, side + " " + variable->name));
    require(code, "rbt_end_reading()");
    return values;
  }

  void compare(Code &code, const std::vector<std::string> &left,
               const std::vector<std::string> &right) const {
    for (const auto &[index, variable] : llvm::enumerate(compared)) {
      std::array sides{box(*variable->type, left[index]), box(*variable->type, right[index])};
      for (const spec::Exception &exception : law.except) {
        if (exception.variable->name != variable->name)
          continue;
        const std::string route = code.fresh("except " + exception.fields.back());
        code.line("static const int {}[] = {};", route, routeOf(exception));
        for (std::string &side : sides)
          side = fmt::format("rbt_without({}, {})", side, route);
      }
      require(code, fmt::format("rbt_sides_agree({}, {}, {},\n{})", stringLiteral(variable->name),
                                sides[0], sides[1],
                                binding::clauseAt(textOf(law.left) + " == " + textOf(*law.right),
                                                  law.place)));
    }
  }

  const spec::Law &law;
  /// The state that is an input.
  std::vector<const State::Held *> built;
  std::vector<model::ShapeId> parameterShapes;
  /// Those of the left side, then those of the right.
  std::deque<Step> steps;
  std::vector<const spec::Variable *> compared;
  std::set<model::GlobalId> restored;
};

} // namespace

std::unique_ptr<Driver> lawDriver(binding::Bindings &bindings, const spec::Law &law) {
  return std::make_unique<LawDriver>(bindings, law);
}

} // namespace rbt::emit::sequences
