
#include "Conclusions.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

using Topic = Conclusion::Topic;

/// "process name(a, b) PRE end_process;"
std::string processFor(const model::Function &function, const std::vector<std::size_t> &inputs,
                       const std::string &rest) {
  const auto names =
      llvm::map_range(inputs, [&](std::size_t i) { return function.parameters[i].name; });
  return fmt::format("process {}({}) {} end_process;", function.name, llvm::join(names, ", "),
                     rest);
}

class UnitExplainer : public Conclusions {
public:
  UnitExplainer(const model::Program &program, const Plan &plan, std::size_t index)
      : Conclusions(program, plan), unit(plan.table.units[index]), steps(plan.programs[index]) {
    if (unit.function != model::noId)
      called = &program.functions[unit.function];
  }

  void run() {
    for (const Step &step : llvm::concat<const Step>(steps.start, steps.steps))
      std::visit(*this, step.what);
    for (const auto &[index, object] : llvm::enumerate(steps.objects))
      if (isUsed(index))
        addShared(object);
    for (const Call *call : invoked)
      addLifeTimes(*call);
    for (const Stub &stub : plan.stubs)
      if (stub.function && llvm::is_contained(unit.stubs, program.functions[*stub.function].name))
        addStub(stub);
  }

  template <class Other> void operator()(const Other &) {}
  void operator()(const step::MakeObject &step) { addRecipe(*step.recipe, "this"); }

  void operator()(const step::SetStandardInput &) {
    add(Topic::State, "the standard input is an input",
        model::Evidence{model::Rank::Code, "the code reads it"});
  }

  void operator()(const step::MapMemory &step) {
    add(Topic::State, fmt::format("the memory at {:#x} is an input", step.region.address),
        model::Evidence{model::Rank::Contract, "--memory declares it, or a contract may read it"});
  }

  void operator()(const step::LoadReads &) {
    add(Topic::State, "each read of a register, and each output of assembly, is an input",
        model::Evidence{model::Rank::Code, "the code has such accesses"});
  }

  void operator()(const step::SetGlobal &step) {
    const model::Global &global = program.globals[step.global];
    add(Topic::State, global.name + " is an input",
        model::Evidence{model::Rank::Code, "the code reads it, and any other file may set it",
                        global.place},
        called ? processFor(*called, {}, fmt::format("ext wr {} pre ...", global.name)) : "");
    addRecipe(*step.recipe, global.name);
  }

  void operator()(const step::Repeat &step) {
    const std::string calls =
        fmt::format("up to {} calls of {}", plan.table.shapes[step.calls->shape].maxLength,
                    namesOf(*step.calls));
    if (step.calls->purpose == Call::Purpose::SetUp)
      add(Topic::State, "first come " + calls,
          model::Evidence{model::Rank::Code, "they change static variables that it reads"},
          contractWith("setup { ... }"));
    else
      add(Topic::State, "a test is " + calls);
    if (step.calls->purpose == Call::Purpose::Sequence)
      llvm::for_each(step.calls->choices, std::ref(*this));
  }

  void operator()(const step::Compare &step) {
    llvm::for_each(llvm::concat<const step::Invoke>(step.left, step.right), std::ref(*this));
    for (const spec::Variable *variable : step.compared)
      add(Topic::Output, fmt::format("the sides must leave the same {}", variable->name));
  }

  void operator()(const step::Invoke &step) {
    llvm::for_each(step.steps, std::ref(*this));
    if (!step.call)
      return;
    const Call &call = *step.call;
    const model::Function &function = program.functions[call.function];
    if (call.purpose == Call::Purpose::SetUp)
      return add(Topic::State, function.name + " is called first",
                 model::Evidence{model::Rank::Code,
                                 "it sets a pointer among the static variables that the unit reads",
                                 function.place},
                 contractWith("setup { ... }"));
    // A process would take the place of the function's ACSL contract.
    const Contract *written = plan.contractOf(call.function);
    called = written && !written->binding ? nullptr : &function;
    invoked.push_back(&call);
    prefix = call.purpose == Call::Purpose::Test ? "" : "in " + function.name + ", ";
    for (const model::FunctionId handler : call.interrupts)
      add(Topic::State, program.functions[handler].name + " may interrupt it",
          model::Evidence{program.functions[handler].hasInterruptAttribute ? model::Rank::Code
                                                                           : model::Rank::Name,
                          "it is a handler, and changes a volatile variable that the unit reads",
                          program.functions[handler].place},
          contractWith("pre ..."));
    if (call.contract)
      addContract(call);
    for (const Argument &argument : call.arguments)
      addArgument(function, argument);
    if (const auto &list = call.variableArguments; list && !list->choices.empty())
      add(Topic::Input,
          fmt::format("up to {} variable arguments follow, of the types that it asks for",
                      VariableArguments::most),
          model::Evidence{model::Rank::Code, "va_arg names them", function.place});
    if (call.failingAllocation) {
      const model::Function &tester = program.functions[call.failingAllocation->tester];
      add(Topic::Input, "one of its allocations may fail",
          model::Evidence{model::Rank::Code, tester.name + " tests the result of one",
                          tester.place},
          "--allow malloc");
    }
    for (const auto &[output, field] :
         llvm::zip(call.outputs, plan.table.shapes[unit.output].fields))
      add(Topic::Output, field.name + " is recorded");
  }

private:
  void addContract(const Call &call) {
    const model::Evidence evidence{model::Rank::Contract, "the contract says so",
                                   call.contract->process->place};
    for (const BoundVariable &each :
         call.contract->binding ? llvm::ArrayRef(call.contract->binding->variables) : std::nullopt)
      if (each.chiefPath() && !call.contract->process->isImplicit) {
        const auto paths = llvm::map_range(each.placement->paths, [](const Path &path) {
          return path.kind == Path::Kind::Object ? "the object" : path.text();
        });
        add(each.is(spec::VariableKind::Output) ? Topic::Output : Topic::Input,
            fmt::format("{}{} lies in {}", prefix, each.variable->name, llvm::join(paths, " and ")),
            evidence);
      }
    for (const UserCode *code :
         call.contract->binding ? llvm::ArrayRef(call.contract->binding->blocks) : std::nullopt)
      add(Topic::State,
          code->block->observed ? code->block->observed->name + " is read by its observe block"
          : code->block->kind == spec::CodeBlock::Kind::Setup ? "a setup block runs first"
                                                              : "a teardown block runs last",
          model::Evidence{evidence.rank, evidence.reason, code->block->place});
    for (const Block &block : call.memory ? llvm::ArrayRef(call.memory->blocks) : std::nullopt)
      if (block.count)
        add(Topic::Input, fmt::format("{} has {} elements", block.name, block.count->text),
            evidence);
  }

  void addLifeTimes(const Call &call) {
    const model::Function &function = program.functions[call.function];
    const auto conclude = [&](std::size_t object, const char *verb, const char *reason) {
      if (isUsed(object))
        add(Topic::Object,
            fmt::format("{} is {} by {}", steps.objects[object].name, verb, function.name),
            model::Evidence{model::Rank::Code, reason, function.place});
    };
    for (const std::size_t object : call.made)
      conclude(object, "made", "it gives one");
    for (const ObjectArgument &passed : call.objects)
      if (passed.isReleased)
        conclude(passed.object, "ended", "it releases it");
  }

  bool isUsed(std::size_t object) const {
    return llvm::any_of(invoked, [&](const Call *call) {
      return std::ranges::count(call->objects, object, &ObjectArgument::object) > 0;
    });
  }

  /// A contract that states the argument's length, or gives it a value of the user's.
  std::string contractOn(const model::Function &function, const Argument &argument) const {
    const std::size_t i = argument.parameter;
    const model::Parameter &parameter = function.parameters[i];
    if (argument.kind == Argument::Kind::Iterators)
      return "";
    if (argument.end || argument.kind == Argument::Kind::Cursor)
      return contractWith(fmt::format(
          "setup {{ {} = ...; {} = ...; }}", parameter.name,
          function.parameters[argument.end ? *argument.end : argument.lengths[0]].name));
    if (program.types[parameter.type].kind != model::TypeKind::Pointer)
      return processFor(function, {i}, "pre ...");
    if (argument.recipe && std::holds_alternative<hold::File>(present(argument.recipe)->how))
      return contractWith(fmt::format("setup {{ {} = ...; }}", parameter.name));
    const std::optional<std::size_t> measure =
        argument.lengths.empty() ? argument.promise.length : argument.lengths[0];
    const std::string length = measure ? function.parameters[*measure].name : "...";
    std::vector<std::size_t> inputs(measure.has_value(), measure.value_or(0));
    if (argument.kind == Argument::Kind::Room)
      return processFor(function, inputs, fmt::format("{}[{}]", parameter.name, length));
    if (!parameter.use.written)
      inputs.insert(inputs.begin(), i);
    return processFor(function, inputs,
                      fmt::format("{}pre len({}) = {}",
                                  parameter.use.written ? "ext wr " + parameter.name + " " : "",
                                  parameter.name, length));
  }

  static std::string measureOf(const model::Function &function, const Argument &argument) {
    const auto nameOf = [&](std::size_t i) { return function.parameters[i].name; };
    const Argument::Promise &promise = argument.promise;
    if (argument.end)
      return "ends at " + nameOf(*argument.end);
    if (!argument.lengths.empty())
      return fmt::format("has {} elements{}{}", nameOf(argument.lengths[0]),
                         argument.capacity ? ", in room for " + nameOf(*argument.capacity) : "",
                         argument.elementLengths
                             ? ", whose own lengths are in " + nameOf(*argument.elementLengths)
                             : "");
    if (!promise.sources.empty())
      return fmt::format("has room for {} times {} elements", promise.growth,
                         llvm::join(llvm::map_range(promise.sources, nameOf), " + "));
    std::vector<std::string> terms;
    if (promise.length)
      terms.push_back(nameOf(*promise.length));
    for (const std::size_t factor : promise.factors)
      terms.push_back("(" + nameOf(factor) + " + 1)");
    return terms.empty() ? "has any number of elements"
                         : fmt::format("has room for {} elements", llvm::join(terms, " * "));
  }

  /// For what is neither measured nor an output.
  std::optional<std::string> valueOf(const Argument &argument) const {
    const model::Shape &shape = plan.table.shapes[argument.recipe->shape];
    if (const auto *file = std::get_if<hold::File>(&argument.recipe->how))
      return file->access == hold::File::Access::Path ? "names a file whose content is an input"
                                                      : "is an open file whose content is an input";
    if (argument.evidence && shape.isScalar())
      return fmt::format("lies between {} and {}", shape.least, shape.greatest);
    if (argument.evidence)
      return "asks for no variable argument";
    if (const auto *buffer = std::get_if<hold::Buffer>(&present(argument.recipe)->how))
      return plan.table.shapes[buffer->element->shape].kind == model::ShapeKind::Character &&
                     buffer->zeroesAfter
                 ? "is a string that ends with NUL"
                 : fmt::format("has no length, so it gets up to {} elements and {} zeroed ones",
                               plan.table.shapes[present(argument.recipe)->shape].maxLength,
                               buffer->zeroesAfter);
    return std::nullopt;
  }

  static RecipePtr present(RecipePtr recipe) {
    const auto *optional = std::get_if<hold::Optional>(&recipe->how);
    return optional ? optional->present : recipe;
  }

  void addArgument(const model::Function &function, const Argument &argument) {
    const std::size_t i = argument.parameter;
    const std::string &name = function.parameters[i].name;
    const auto conclude = [&](const std::string &words, std::optional<model::Evidence> evidence,
                              const std::string &overruling = "") {
      add(Topic::Input, fmt::format("{}{} {}", prefix, name, words), std::move(evidence),
          called ? overruling : "");
    };
    const auto inCode = [&](const char *reason) {
      return model::Evidence{model::Rank::Code, reason, function.place};
    };
    const bool isPointer =
        program.types[function.parameters[i].type].kind == model::TypeKind::Pointer;
    if (argument.kind == Argument::Kind::NoArguments) {
      conclude("is an empty list", {});
    } else if (argument.kind == Argument::Kind::Related) {
      const auto givers = llvm::map_range(argument.routes, [&](const Argument::Route &route) {
        return program.functions[route.call->function].name;
      });
      conclude(fmt::format("{} what {} gives", argument.recipe ? "may be" : "is",
                           llvm::join(givers, " or ")),
               argument.evidence, contractWith("setup { ... }"));
      if (argument.recipe)
        addRecipe(*argument.recipe, name);
    } else if (argument.kind == Argument::Kind::Blank && argument.evidence) {
      conclude("is what the setup block assigns", argument.evidence);
    } else if (argument.kind == Argument::Kind::Blank) {
      conclude("points to a zeroed object", inCode("the function only sets it up"),
               contractWith(fmt::format("setup {{ {} = ...; }}", name)));
    } else if (argument.kind != Argument::Kind::Value) {
      conclude(measureOf(function, argument), argument.evidence, contractOn(function, argument));
    } else if (const auto words = valueOf(argument)) {
      conclude(*words, argument.evidence, contractOn(function, argument));
    }
    if (isPointer &&
        (argument.isNullable || (argument.recipe && present(argument.recipe) != argument.recipe)))
      conclude("may be null", inCode("the code tests it for null"),
               processFor(function, {i}, fmt::format("pre {} <> nil", name)));
    if (argument.recipe)
      addRecipe(*argument.recipe, name);
  }

  void addShared(const SharedObject &object) {
    constexpr std::array origins{
        "starts zeroed or default-constructed", "is made before the first call",
        "is built from the specification's state", "is made by one of the calls"};
    add(Topic::Object, fmt::format("the calls share {}, which {}", object.name,
                                   origins[static_cast<std::size_t>(object.origin)]));
    if (object.recipe)
      addRecipe(*object.recipe, object.name);
  }

  void addStub(const Stub &stub) {
    const model::Function &function = program.functions[*stub.function];
    const auto conclude = [&](model::Rank rank, const char *reason, const std::string &overruling) {
      add(Topic::Stub, function.name + " is a stub",
          model::Evidence{rank, reason, function.inSystemHeader ? model::Place{} : function.place},
          overruling);
    };
    if (stub.kind == Stub::Kind::Dangerous)
      conclude(model::Rank::Code, "it could harm the machine", "--allow " + function.name);
    else if (stub.kind == Stub::Kind::Surrounding)
      conclude(model::Rank::Code, "it tells of the machine or the moment",
               "--allow " + function.name);
    else if (stub.kind == Stub::Kind::Replaced || stub.kind == Stub::Kind::Library ||
             llvm::is_contained(program.settings.stubs, function.name))
      conclude(model::Rank::Contract, "--stub names it", "");
    else
      conclude(model::Rank::Code, "nothing defines it", "--link LIBRARY");
    if (stub.script)
      addScript(*stub.script, function.name,
                plan.contractOf(*stub.function) ? "" : processFor(function, {}, "... post ..."));
  }

  const model::Unit &unit;
  const TestProgram &steps;
  std::vector<const Call *> invoked;
  /// Tells apart the parameters of a sequence's functions.
  std::string prefix;
};

} // namespace

std::vector<Conclusion> explain(const model::Program &program, const Plan &plan, std::size_t unit) {
  UnitExplainer explainer(program, plan, unit);
  explainer.run();
  std::vector<Conclusion> sorted;
  for (const Topic topic : {Topic::Input, Topic::Object, Topic::State, Topic::Stub, Topic::Output})
    llvm::copy_if(explainer.all, std::back_inserter(sorted),
                  [&](const Conclusion &each) { return each.topic == topic; });
  return sorted;
}

} // namespace rbt::plan
