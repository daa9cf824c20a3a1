#include "Tactics.h"

#include "Splits.h"
#include "rbt/spec/ProgramTypes.h"
#include "sofl/ProgramNames.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec {
namespace {

constexpr std::size_t maxLeaves = 4096;
constexpr std::size_t maxAutomaticLeaves = 200;
/// No test is made to fill a collection that holds more.
constexpr Integer largestFilled = 256;

bool containsExpr(const ExprPtr &within, const Expr &wanted) {
  bool found = false;
  forEachNode(within, [&](const ExprPtr &node) { found = found || sameExpr(*node, wanted); });
  return found;
}

bool isAboutInputsAlone(const ExprPtr &expr) {
  bool isClosed = true;
  bool hasVariable = false;
  forEachNode(expr, [&](const ExprPtr &node) {
    isClosed &= !(node->variable && node->variable->kind == VariableKind::Bound) &&
                node->op != Op::Load && node->op != Op::Valid;
    hasVariable |= node->variable != nullptr;
  });
  return isClosed && hasVariable && !mentionsResult(expr);
}

class TreeBuilder {
public:
  TreeBuilder(Process &process, Specification &specification, const model::Program *program)
      : process(process), specification(specification), program(program) {
    process.tree = {process.pre};
    for (const Scenario &scenario : process.scenarios)
      process.tree.children.push_back({scenario.guard, "scenario"});
  }

  void apply(const Tactic &tactic) {
    const auto has = [&](const Scenario &scenario) {
      return containsExpr(scenario.guard, *tactic.subject) ||
             containsExpr(scenario.defining, *tactic.subject);
    };
    const bool isSelective =
        tactic.kind == TacticKind::Partition && std::ranges::any_of(process.scenarios, has);
    std::size_t leaves = 0;
    forEachLeaf([&](PartitionNode &leaf, std::size_t scenario, const std::vector<ExprPtr> &path) {
      if (!isSelective || has(process.scenarios[scenario]))
        split(leaf, casesOf(tactic, path), tactic.text);
      leaves += std::max<std::size_t>(leaf.children.size(), 1);
      if (leaves > maxLeaves)
        throw model::InputError(
            tactic.place,
            fmt::format("with this tactic the tree has more than {} leaves", maxLeaves));
    });
  }

  /// Each of these tactics splits a leaf on its own, side by side: their product would be vast.
  void applyAutomatic() {
    std::vector<std::pair<PartitionNode *, std::vector<PartitionNode>>> offers;
    forEachLeaf([&](PartitionNode &leaf, std::size_t scenario, const std::vector<ExprPtr> &path) {
      offers.emplace_back(&leaf, automaticSplits(process.scenarios[scenario], path));
    });
    std::size_t added = 0;
    std::size_t skipped = 0;
    // The leaves take turns, so that the cap does not fall on the last scenarios alone.
    for (std::size_t turn = 0, offered = 1; offered; ++turn) {
      offered = 0;
      for (auto &[leaf, splits] : offers) {
        if (turn >= splits.size())
          continue;
        ++offered;
        if (added + splits[turn].children.size() > maxAutomaticLeaves) {
          ++skipped;
          continue;
        }
        added += splits[turn].children.size();
        std::ranges::move(splits[turn].children, std::back_inserter(leaf->children));
      }
    }
    if (skipped)
      process.notes.push_back(
          fmt::format("--tactics auto adds at most {} leaves, so {} of its splits were left out",
                      maxAutomaticLeaves, skipped));
  }

  void listLeaves() {
    forEachLeaf([&](PartitionNode &, std::size_t scenario, const std::vector<ExprPtr> &path) {
      process.partitions.push_back({scenario, conjunction(path)});
    });
  }

private:
  /// Gets a leaf, its scenario, and the conditions from the guard down.
  using Visitor = std::function<void(PartitionNode &, std::size_t, const std::vector<ExprPtr> &)>;

  void forEachLeaf(const Visitor &visit) {
    for (std::size_t scenario = 0; scenario < process.scenarios.size(); ++scenario)
      walk(process.tree.children[scenario], scenario, {}, visit);
  }

  static void walk(PartitionNode &node, std::size_t scenario, std::vector<ExprPtr> path,
                   const Visitor &visit) {
    path.push_back(node.condition);
    if (node.children.empty())
      return visit(node, scenario, path);
    for (PartitionNode &child : node.children)
      walk(child, scenario, path, visit);
  }

  static void split(PartitionNode &leaf, const Cases &cases, const std::string &tactic) {
    for (const ExprPtr &condition : cases)
      leaf.children.push_back({condition, tactic});
  }

  Cases casesOf(const Tactic &tactic, const std::vector<ExprPtr> &path) {
    const ExprPtr &subject = tactic.subject;
    const auto required = [&](Cases cases, const char *problem) {
      const bool isLeftToProgram = !program && (subject->type->is(TypeKind::Unknown) ||
                                                tactic.kind == TacticKind::Boundaries);
      if (cases.empty() && !isLeftToProgram)
        throw model::InputError(subject->place, fmt::format("'{}' {}", subject->text, problem));
      return cases;
    };
    Cases cases;
    switch (tactic.kind) {
    case TacticKind::Partition:
      return required(standardPartition(subject, specification),
                      "has no standard partition; those are for comparisons, arithmetic, and the "
                      "operators on sets and maps");
    case TacticKind::Values:
      return required(splitByValues(subject), "is not an enumeration, a bool or an optional");
    case TacticKind::Boundaries:
      return required(boundariesOf(subject, path), "has no least or greatest value");
    case TacticKind::Ranges: return splitByRanges(subject, tactic.arguments);
    case TacticKind::Cases: return tactic.arguments;
    case TacticKind::Members:
      for (const ExprPtr &member : tactic.arguments)
        cases.push_back(makeRelation(Op::Equal, subject, member));
      break;
    case TacticKind::Invalid: break;
    }
    return cases;
  }

  /// The program's type for a variable.
  std::optional<model::TypeId> storageOf(const Expr &subject) const {
    if (!program || !process.function || subject.op != Op::Variable)
      return std::nullopt;
    const model::Function &function = program->functions[*process.function];
    const Mapping *mapping = specification.mappingOf(*subject.variable);
    const std::string &name = mapping ? mapping->target.text : subject.variable->name;
    const auto parameter = std::ranges::find(function.parameters, name, &model::Parameter::name);
    return parameter != function.parameters.end()
               ? parameter->type
               : sofl::findStorage(*program, function.owner, name);
  }

  /// ACSL's pointers are integers, but no test can choose their values.
  bool isAddress(const ExprPtr &expr) const {
    const std::optional<model::TypeId> id = storageOf(*expr);
    return process.notation == Notation::Acsl && id &&
           program->types[*id].kind == model::TypeKind::Pointer;
  }

  /// What the types allow: an integer's range, or how many elements a collection has room for.
  Bounds limitsOf(const Expr &subject) {
    const bool isCollection = subject.type->isCollection();
    Bounds limits = isCollection ? Bounds{0} : Bounds{subject.type->least, subject.type->greatest};
    const std::optional<model::TypeId> id = storageOf(subject);
    if (!id)
      return limits;
    const model::Type *storage = &program->types[*id];
    if (isCollection && storage->length) {
      const Mapping *mapping = specification.mappingOf(*subject.variable);
      const bool keepsOneFree =
          subject.type->isString() ||
          (mapping && mapping->layout.kind == LayoutKind::Ring && mapping->layout.count.empty());
      limits.atMost(static_cast<Integer>(*storage->length) - keepsOneFree);
    }
    const Type *type = ProgramTypes(*program, specification).ofParameter({"", *id}, false);
    if (!isCollection && type)
      limits.narrow({type->least, type->greatest});
    return limits;
  }

  Cases boundariesOf(const ExprPtr &subject, std::vector<ExprPtr> known) {
    const Type &type = *subject->type;
    if (type.is(TypeKind::Bool) || type.is(TypeKind::Optional) || !type.enumerators.empty())
      return splitByValues(subject);
    known.push_back(process.pre);
    for (const ExprPtr &invariant : specification.invariantsOf(process))
      known.push_back(inInitialState(invariant));
    for (const TypeInvariant &invariant : type.invariants)
      known.push_back(substitute(invariant.predicate, {{invariant.variable, subject}}));
    const std::vector<ExprPtr> facts = conjuncts(conjunction(known));
    if (type.is(TypeKind::Real))
      return realBoundaries(subject, facts);
    if (!type.is(TypeKind::Integer) && !type.isCollection())
      return {};

    const ExprPtr measure = type.isCollection() ? sizeOf(subject) : subject;
    Bounds bounds = limitsOf(*subject);
    bounds.narrow(boundsOf(*measure, facts));
    if (type.is(TypeKind::Map))
      bounds.narrow(boundsOf(
          *sizeOf(makeExpr(Op::Domain, specification.setOf(type.key), {subject}, "", {})), facts));
    if (type.isCollection() && bounds.greatest > largestFilled)
      bounds.greatest.reset();
    return splitByBounds(measure, bounds);
  }

  /// A real has an extreme only where a comparison with a constant includes its end.
  static Cases realBoundaries(const ExprPtr &subject, const std::vector<ExprPtr> &facts) {
    Cases cases;
    for (const ExprPtr &fact : facts)
      for (std::size_t side = 0; side < 2; ++side)
        if ((fact->op == Op::LessEqual || fact->op == Op::GreaterEqual) &&
            sameExpr(fact->operand(side), *subject) && fact->operand(1 - side).op == Op::Literal)
          cases.push_back(makeRelation(Op::Equal, subject, fact->operands[1 - side]));
    if (!cases.empty())
      cases.push_back(negation(disjunction(cases)));
    return cases;
  }

  /// Each split is a node whose children are its cases.
  std::vector<PartitionNode> automaticSplits(const Scenario &scenario,
                                             const std::vector<ExprPtr> &path) {
    std::vector<PartitionNode> splits;
    const auto offer = [&](const Cases &cases, const std::string &tactic) {
      const auto repeats = [&](const PartitionNode &other) {
        return std::ranges::equal(cases, other.children, [](const ExprPtr &a, const auto &b) {
          return sameExpr(*a, *b.condition);
        });
      };
      if (!cases.empty() && std::ranges::none_of(splits, repeats))
        split(splits.emplace_back(), cases, tactic);
    };
    std::vector<ExprPtr> variables;
    variables.reserve(process.inputs.size() + process.externals.size());
    for (const Variable *input : process.inputs)
      variables.push_back(makeVariable(*input));
    for (const External &external : process.externals)
      variables.push_back(makeVariable(*external.variable, true));
    for (const ExprPtr &variable : variables)
      if (!isAddress(variable))
        offer(boundariesOf(variable, path), "boundaries " + variable->text);
    for (const ExprPtr &clause : {scenario.guard, scenario.defining})
      forEachNode(clause, [&](const ExprPtr &node) {
        if (splits.size() < maxAutomaticLeaves && isAboutInputsAlone(node) &&
            std::ranges::none_of(node->operands,
                                 [&](const ExprPtr &operand) { return isAddress(operand); }))
          offer(standardPartition(node, specification), "partition " + node->text);
      });
    return splits;
  }

  Process &process;
  Specification &specification;
  const model::Program *program;
};

} // namespace

void applyTactics(Process &process, Specification &specification, const model::Program *program,
                  bool automatic) {
  TreeBuilder builder(process, specification, program);
  bool splits = automatic;
  for (const Tactic &tactic : process.tactics) {
    builder.apply(tactic);
    splits |= tactic.kind != TacticKind::Invalid;
  }
  if (automatic)
    builder.applyAutomatic();
  if (splits)
    builder.listLeaves();
}

} // namespace rbt::spec
