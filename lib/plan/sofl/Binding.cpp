
#include "Binding.h"
#include "CodeBlocks.h"
#include "Ghosts.h"
#include "Placements.h"
#include "rbt/infer/Names.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using spec::VariableKind;

class VariablePlacer {
public:
  VariablePlacer(Binder &binder, const spec::Process &process)
      : binder(binder), program(binder.program), process(process),
        function(program.functions[*process.function]),
        scope(binder.planner, *process.function, true),
        outside(binder.planner, *process.function, false) {}

  Binding run() {
    for (const std::string name : {"result", "return"})
      if (!isParameter(name) && binder.type(function.result).kind != model::TypeKind::Void)
        scope.resultNames.push_back(name);
    placeFreeRefinements();
    chooseBlocks();
    chooseVariables();
    for (const spec::ExprPtr &invariant : binder.specification.invariantsOf(process))
      if (llvm::all_of(binder.specification.state, [&](const spec::Variable *variable) {
            return result.find(*variable) || !spec::mentions(invariant, *variable);
          }))
        result.invariants.push_back(invariant);
    assumed = result.invariants;
    assumed.insert(assumed.begin(), process.pre);
    for (BoundVariable &bound : result.variables)
      if (bound.is(VariableKind::Output))
        placeOutput(bound);
      else
        placeGiven(bound);
    for (const BoundVariable &bound : result.variables)
      refuseUnsettled(bound);
    result.blocks.assign(blocks.begin(), blocks.end());
    chooseFields(binder, function, result, spec::conjunction(assumed));
    chooseGhostFields(binder, *process.function, result);
    chooseChecks(binder, process, result);
    return std::move(result);
  }

private:
  bool isParameter(const std::string &name) const {
    return std::ranges::count(function.parameters, name, &model::Parameter::name) > 0;
  }

  bool isOwnObject(const spec::Variable &variable) const {
    return (variable.name == spec::objectName && function.owner) ||
           (function.kind == model::FunctionKind::Constructor &&
            variable.kind == VariableKind::Output && !isParameter(variable.name));
  }

  /// A parameter, and no pointer to a struct that the function's file knows nothing of.
  bool isOpenParameter(const std::string &name) const {
    const auto parameter = std::ranges::find(function.parameters, name, &model::Parameter::name);
    if (parameter == function.parameters.end())
      return false;
    const std::optional<model::TypeId> target = pointeeOf(program, parameter->type);
    return !target || binder.type(*target).isComplete;
  }

  const spec::Mapping *ownMapping(const spec::Variable &variable) const {
    const std::vector<spec::Refinement> &all = binder.specification.refinements;
    const auto found = std::ranges::find(all, &variable, &spec::Refinement::variable);
    return found == all.end() ? nullptr : &found->mapping;
  }

  std::string codeName(const spec::Variable &variable) const {
    const spec::Mapping *mapping = ownMapping(variable);
    return mapping && !mapping->target.empty() ? mapping->target.text : variable.name;
  }

  bool needsNoName(const spec::Variable &variable) const {
    const spec::Mapping *mapping = binder.specification.mappingOf(variable);
    return variable.start || (mapping && mapping->layout.kind == spec::LayoutKind::File) ||
           (variable.kind == VariableKind::State && !partsWithin(joins, variable.name).empty());
  }

  /// The constants and `conc`s at the top of a `refine` block.
  void placeFreeRefinements() {
    std::vector<spec::Mapping> mappings;
    for (const spec::Refinement &refinement : binder.specification.refinements)
      if (!refinement.variable && !refinement.type &&
          scope.find(firstPartOf(refinement.mapping.target.text)))
        mappings.push_back(refinement.mapping);
    const std::vector<spec::Mapping> &kept = binder.keep(std::move(mappings));
    joins = partsOf(binder, scope, kept, false);
    for (const spec::Mapping &mapping : kept)
      if (mapping.source.kind == spec::Source::Kind::Constant)
        result.constants.push_back(placeConstant(binder, scope, mapping));
    std::erase_if(result.constants,
                  [&](PlacementPtr constant) { return isUnderConstruction(constant->paths[0]); });
  }

  void chooseBlocks() {
    for (const spec::CodeBlock &block : binder.specification.codeBlocks) {
      const spec::Variable *observed = block.observed;
      if (observed && process.find(observed->name) != observed &&
          !llvm::is_contained(binder.specification.stateOf(process), observed))
        continue;
      if (UserCode *code = userCodeOf(binder, block, *process.function))
        blocks.push_back(code);
    }
    std::erase_if(blocks, [&, all = blocks](const UserCode *code) {
      return code->block->kind == spec::CodeBlock::Kind::Setup &&
             llvm::any_of(binder.specification.codeBlocks, [&](const spec::CodeBlock &other) {
               return other.observed && code->block->names(other.observed->name) &&
                      llvm::none_of(all, [&](const UserCode *own) {
                        return own->block->observed &&
                               own->block->observed->name == other.observed->name;
                      });
             });
    });
  }

  UserCode *observerOf(const spec::Variable &variable) const {
    const auto found = llvm::find_if(
        blocks, [&](const UserCode *code) { return code->block->observed == &variable; });
    return found == blocks.end() ? nullptr : *found;
  }

  /// An observed variable is built by its refinement, else by the `setup` that names it, else by
  /// default where that can be done.
  PlacementPtr placeObservedVariable(Scope &around, const Item &item,
                                     const spec::Variable &variable) {
    std::vector<UserCode *> setups = blocks;
    std::erase_if(setups, [&](const UserCode *code) {
      return code->block->kind != spec::CodeBlock::Kind::Setup ||
             !code->block->names(variable.name) || item.isOutput;
    });
    PlacementPtr built = nullptr;
    try {
      if (ownMapping(variable) || (setups.empty() && around.find(variable.name)))
        built = placeStored(around, item, variable);
    } catch (const model::InputError &) {
      if (ownMapping(variable))
        throw;
    }
    return placeObserved(binder, item, observerOf(variable), built, setups);
  }

  bool isUnderConstruction(const Path &path) const {
    return function.kind == model::FunctionKind::Constructor &&
           path.root().kind == Path::Kind::Object;
  }

  /// A `var` that the process does not mention concerns it only where the function can have it.
  void chooseVariables() {
    std::set<std::string> arguments;
    for (const spec::Variable *variable :
         llvm::concat<const spec::Variable *const>(process.inputs, process.outputs))
      arguments.insert(firstPartOf(codeName(*variable)));
    std::vector<const spec::Variable *> chosen = process.inputs;
    for (const spec::External &external : process.externals)
      chosen.push_back(external.variable);
    for (const spec::Variable *variable : binder.specification.stateOf(process)) {
      const std::string name = firstPartOf(codeName(*variable));
      if (llvm::is_contained(chosen, variable))
        continue;
      if (outside.find(name))
        hidden.insert(variable);
      if (outside.find(name) || (isOpenParameter(name) && !arguments.contains(name)) ||
          needsNoName(*variable) || observerOf(*variable) ||
          spec::mentions(process.pre, *variable) || spec::mentions(process.post, *variable))
        chosen.push_back(variable);
    }
    llvm::append_range(chosen, process.outputs);
    for (const spec::Variable *variable : chosen) {
      result.variables.push_back({variable});
      scope.claimed.insert(lastPartOf(codeName(*variable)));
    }
    outside.claimed = scope.claimed;
    outside.joined = scope.joined;
  }

  /// Each `s` and `n` of an assumed `len(s) = n` between two variables.
  std::vector<std::pair<const spec::Variable *, const spec::Variable *>> lengths() const {
    std::vector<std::pair<const spec::Variable *, const spec::Variable *>> pairs;
    for (const spec::ExprPtr &predicate : assumed)
      for (const auto &[sequence, length] : statedLengths(predicate))
        if (sequence->op == spec::Op::Variable && length->op == spec::Op::Variable)
          pairs.emplace_back(sequence->variable, length->variable);
    return pairs;
  }

  /// A pointer is as long as its length says, even where `pre` forgets to.
  std::optional<Path> lengthOf(const spec::Variable &variable, const Scope &around) const {
    for (const auto &[sequence, length] : lengths())
      if (sequence == &variable)
        return around.find(codeName(*length));
    bool isMeasured = false;
    spec::forEachNode(process.pre, [&](const spec::ExprPtr &node) {
      isMeasured |= (node->op == spec::Op::Size || node->op == spec::Op::Indices) &&
                    spec::mentions(node, variable);
    });
    const std::optional<Path> pointer = around.find(codeName(variable));
    if (isMeasured || !pointer || variable.type->isString())
      return std::nullopt;
    for (const spec::Variable *input : process.inputs)
      if (const std::string name = codeName(*input);
          (llvm::is_contained(pointer->use.lengths, name) &&
           !llvm::is_contained(pointer->use.indices, name)) ||
          (llvm::is_contained(pointer->use.bounds, name) && suggests(name, infer::Meaning::Length)))
        return around.find(name);
    return std::nullopt;
  }

  PlacementPtr placeVariable(Scope &around, const Item &item, const spec::Variable &variable) {
    if (variable.start)
      return placeGhost(binder, item, variable);
    if (variable.type->pointee())
      return placeHandle(binder, item,
                         isOwnObject(variable)
                             ? Path{.name = variable.name, .type = *function.owner}
                             : around.resolve(binder, {codeName(variable), variable.place}));
    return observerOf(variable) ? placeObservedVariable(around, item, variable)
                                : placeStored(around, item, variable);
  }

  PlacementPtr placeStored(Scope &around, const Item &item, const spec::Variable &variable) {
    std::vector<Part> parts;
    if (variable.kind == VariableKind::State)
      parts = partsWithin(joins, variable.name);
    if (const spec::Mapping *mapping = ownMapping(variable))
      parts.push_back({.mapping = mapping});
    if (parts.empty() && needsNoName(variable))
      return placeAt(binder, around, item, {});
    return place(binder, around, item, parts);
  }

  void placeGiven(BoundVariable &bound) {
    const spec::Variable &variable = *bound.variable;
    const bool isInput = bound.is(VariableKind::Input);
    Scope &around = hidden.contains(&variable) ? outside : scope;
    const bool isNowhere = isInput ? !isParameter(variable.name) : !around.find(variable.name);
    if (isNowhere && !ownMapping(variable) && !observerOf(variable) && !isOwnObject(variable)) {
      for (const auto &[sequence, length] : lengths())
        if (length == &variable && result.find(*sequence))
          bound.lengthOf = sequence;
      bound.mayChange = process.writes(variable);
      bound.hasFinal = !isInput;
      if (bound.lengthOf)
        return;
      if (isInput)
        refuseParameter(variable);
    }
    const std::optional<Path> root = around.find(firstPartOf(codeName(variable)));
    const bool isLent = root && root->kind == Path::Kind::Parameter &&
                        !(root->use.escapes && binder.planner.facts.programReleases());
    const Item item{.name = variable.name,
                    .type = variable.type,
                    .place = variable.place,
                    .storage = isLent ? Storage::Test : Storage::Heap,
                    .isWritable = !isInput,
                    .length = lengthOf(variable, around)};
    bound.placement = placeVariable(around, item, variable);
    const Path *path = bound.chiefPath();
    bound.hasInitial = !path || !isUnderConstruction(*path);
    bound.mayChange = process.writes(variable) || process.isImplicit || !bound.hasInitial;
    bound.hasFinal = !path || outlastsCall(*path, variable);
    if (!bound.hasInitial && spec::mentions(process.pre, variable))
      binder.refuse(process.pre->place, "cannot-bind",
                    fmt::format("'{}' has no value before its constructor runs", variable.name));
  }

  /// Whether reading it after the call is safe and could show anything.
  bool outlastsCall(const Path &path, const spec::Variable &variable) const {
    const Path &root = path.root();
    if (variable.type->pointee() && &root == &path && root.kind != Path::Kind::Global)
      return isUnderConstruction(path);
    if (root.kind != Path::Kind::Parameter)
      return root.kind != Path::Kind::Object || function.kind != model::FunctionKind::Destructor;
    bool isMentioned = false;
    spec::forEachNode(process.post, [&](const spec::ExprPtr &node) {
      isMentioned |= node->variable == &variable && !node->initial;
    });
    if (variable.kind == VariableKind::State && isMentioned)
      return true;
    const model::Type &type = binder.type(function.parameters[root.index].type);
    if (type.kind == model::TypeKind::Pointer)
      return !root.use.freed && (!binder.type(type.target).isConst || root.use.written ||
                                 root.use.escapes || holdsPointer(program, type.target));
    if (type.kind == model::TypeKind::LvalueReference)
      return !root.isConst || holdsPointer(program, root.type);
    return isStandard(type, "span") || (isPlainData(type) && holdsPointer(program, root.type));
  }

  [[noreturn]] void refuseParameter(const spec::Variable &variable) const {
    std::vector<std::string> names;
    for (const model::Parameter &parameter : function.parameters)
      names.push_back(parameter.name);
    const std::string_view more = variable.kind != VariableKind::Output ? ""
                                  : resultHolder ? ", and another output is its result"
                                                 : ", and returns nothing";
    binder.refuse(variable.place, "cannot-bind",
                  fmt::format("'{}' has no parameter '{}'{}{}", function.name, variable.name, more,
                              suggestion(variable.name, names)));
  }

  void placeOutput(BoundVariable &bound) {
    const spec::Variable &variable = *bound.variable;
    const Item item{.name = variable.name,
                    .type = variable.type,
                    .place = variable.place,
                    .storage = Storage::Test,
                    .isOutput = true};
    bound.hasInitial = false;
    bound.mayChange = true;
    const bool isLeftOver =
        !observerOf(variable) && !isParameter(variable.name) && codeName(variable) == variable.name;
    if (const std::optional<Path> member = isLeftOver ? memberOfResult(variable) : std::nullopt) {
      bound.placement = placeAt(binder, scope, item, *member);
    } else if (isLeftOver && function.kind == model::FunctionKind::Constructor) {
      bound.placement = variable.type->pointee()
                            ? placeVariable(scope, item, variable)
                            : placeAt(binder, scope, item, {.type = *function.owner});
    } else {
      if (isLeftOver &&
          (resultHolder || binder.type(function.result).kind == model::TypeKind::Void))
        refuseParameter(variable);
      if (isLeftOver) {
        resultHolder = &variable;
        scope.resultNames.push_back(variable.name);
      }
      bound.placement = placeVariable(scope, item, variable);
    }
    if (const Path *path = bound.chiefPath())
      findRoom(bound, *path);
  }

  /// Several outputs can be the members of one returned struct or pair.
  std::optional<Path> memberOfResult(const spec::Variable &variable) const {
    std::vector<const spec::Variable *> leftOver = process.outputs;
    std::erase_if(leftOver,
                  [&](const spec::Variable *output) { return isParameter(output->name); });
    if (leftOver.size() < 2)
      return std::nullopt;
    std::optional<Path> named = scope.find("return." + variable.name);
    if (named || leftOver.size() > 2 || !isStandard(binder.type(function.result), "pair"))
      return named;
    return scope.find(leftOver[0] == &variable ? "return.first" : "return.second");
  }

  void findRoom(BoundVariable &bound, const Path &path) {
    const spec::Variable &variable = *bound.variable;
    const bool isArgument = path.kind == Path::Kind::Parameter;
    if (isArgument) {
      const model::Type &type = binder.type(function.parameters[path.index].type);
      if (type.kind != model::TypeKind::Pointer && !isReference(type) && !isStandard(type, "span"))
        binder.refuse(variable.place, "cannot-bind",
                      fmt::format("'{}' is passed by value, so it cannot be an output", path.name));
    }
    bound.room = variable.length;
    if (!bound.placement->plainRecipe || binder.type(path.type).kind != model::TypeKind::Pointer)
      return;
    const bool needsLength = bound.placement->needsNotedLength;
    for (const auto &[sequence, length] : statedLengths(process.post))
      if (needsLength && !bound.room && sequence->variable == &variable &&
          !spec::mentions(length, variable))
        bound.room = length;
    if (needsLength && !bound.room && path.use.leastLength > 0 && path.use.bounds.empty())
      bound.room = spec::makeNumber(path.use.leastLength);
    if (needsLength && !bound.room)
      binder.refuse(
          variable.place, "cannot-bind",
          fmt::format("nothing says how many elements '{0}' has; write '{0}[n]'", variable.name));
    if (isArgument && !variable.room && (!bound.room || spec::mentionsResult(bound.room)))
      if (const auto size = evidentLength(scope, path))
        result.roomSizes.push_back(*size);
  }

  void refuseUnsettled(const BoundVariable &bound) const {
    if (bound.placement)
      for (const Reference &reference : binder.referencesOf(bound.placement))
        scope.resolve(binder, reference.layout->container);
  }

  Binding result;
  std::vector<UserCode *> blocks;
  /// `pre` and the invariants.
  std::vector<spec::ExprPtr> assumed;
  Binder &binder;
  const model::Program &program;
  const spec::Process &process;
  const model::Function &function;
  Scope scope;
  /// Without the parameters, for state that the process does not list.
  Scope outside;
  std::set<const spec::Variable *> hidden;
  std::vector<Part> joins;
  const spec::Variable *resultHolder = nullptr;
};

} // namespace

Binding bind(Binder &binder, const spec::Process &process) {
  return VariablePlacer(binder, process).run();
}

std::vector<Path> builtPathsOf(const Binding &binding) {
  std::vector<Path> paths = binding.roomSizes;
  for (const BoundVariable &bound : binding.variables)
    if (bound.placement && (!bound.fields.empty() || bound.is(spec::VariableKind::Output)))
      llvm::append_range(paths, bound.placement->paths);
  for (const PlacementPtr constant : binding.constants)
    llvm::append_range(paths, constant->paths);
  return paths;
}

} // namespace rbt::plan
