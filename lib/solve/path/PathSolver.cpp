#include "rbt/solve/PathSolver.h"

#include "Bitcode.h"
#include "Invariants.h"
#include "Question.h"

#include <llvm/ADT/SetVector.h>

#include <list>

namespace rbt::solve {
namespace {

using namespace path;

/// The calls of functions in further files are not followed.
constexpr std::size_t mostSources = 16;

/// By level of effort.
constexpr std::array<Unrolling, highestLevel + 1> unrollings{{
    {0, 8, 2'000},
    {3, 32, 6'000},
    {8, 64, 16'000},
    {20, 128, 40'000},
    {48, 256, 80'000},
}};

/// The unit's own file first.
std::vector<model::SourceId> sourcesOf(const model::Program &program, const model::Function &unit) {
  llvm::SetVector<const model::Function *> reached;
  llvm::SetVector<model::SourceId> sources;
  reached.insert(&unit);
  for (std::size_t i = 0; i < reached.size() && sources.size() < mostSources; ++i) {
    const model::Function &function = *reached[i];
    if (function.definition == model::Definition::Instrumented && (i == 0 || !function.isInline))
      sources.insert(function.source);
    for (const model::FunctionId callee : function.callees)
      reached.insert(&program.functions[callee]);
    for (const model::GlobalId id : function.globals)
      if (const model::Global &global = program.globals[id];
          global.definition == model::Definition::Instrumented &&
          program.types[global.type].isConst)
        sources.insert(global.source);
  }
  return {sources.begin(), sources.end()};
}

/// Whether a test runs any of the user's code before the call that it is about.
bool hasSetUp(const model::Program &program, const model::ShapeTable &shapes,
              const model::Unit &unit) {
  const model::Function &function = program.functions[unit.function];
  const auto isClass = [&](const model::Type &type) {
    return type.kind == model::TypeKind::Record && !type.isAggregate;
  };
  return function.owner ||
         llvm::any_of(shapes[unit.input].fields,
                      [](const model::Field &field) {
                        return field.role == model::Role::History ||
                               field.role == model::Role::Part;
                      }) ||
         llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
           const model::Type &type = program.types[parameter.type];
           return isClass(type) || isClass(program.types[type.target]) ||
                  llvm::any_of(program.types[type.target].arguments,
                               [&](model::TypeId id) { return isClass(program.types[id]); }) ||
                  llvm::any_of(type.arguments,
                               [&](model::TypeId id) { return isClass(program.types[id]); });
         });
}

} // namespace

struct PathSolver::State {
  struct Request {
    const Outcomes &outcomes;
    model::BodyId body;
    Scope scope;
    const model::Value &nearest;
    Budget budget;
  };

  bool load(const Budget &budget);
  Encoding *encodingOf(llvm::Function &function, unsigned level, const Budget &budget);
  Answer answer(const Request &request);
  Answer askAtEntry(Encoding &encoding, const Request &request, bool wantsInput);
  Term unfollowed(const Encoding &encoding, const Request &request);
  Answer askInEachHolder(const Request &request);

  const model::OutFolder &out;
  const model::Program &program;
  const model::ProbeTable &probes;
  const spec::Specification &specification;
  const model::ShapeTable &shapes;
  const model::Unit &unit;

  bool isLoaded = false;
  std::list<Bitcode> files;
  std::unique_ptr<Code> code;
  std::unique_ptr<z3::context> context;
  std::map<const llvm::Function *, llvm::Function *> flatCopies;
  std::map<std::pair<const llvm::Function *, unsigned>, std::unique_ptr<Encoding>> encodings;
};

namespace {

/// Leaves in `query` the one that decided.
Query::Result solveWithInvariants(std::optional<Query> &query, Encoding &encoding, const Term &goal,
                                  const Budget &budget, bool seeksInvariants) {
  const auto solve = [&] {
    query.emplace(encoding.formula, budget).require(goal);
    return query->solve();
  };
  const Query::Result result = solve();
  return result != Query::Result::Impossible && seeksInvariants &&
                 findInvariants(encoding, *query, budget)
             ? solve()
             : result;
}

} // namespace

bool PathSolver::State::load(const Budget &budget) {
  if (isLoaded)
    return code != nullptr;
  if (files.empty())
    for (const model::SourceId source : sourcesOf(program, program.functions[unit.function]))
      files.emplace_back(out, program, source);
  std::vector<std::string> paths;
  for (Bitcode &file : files)
    if (const auto path = file.await(budget))
      paths.push_back(*path);
  isLoaded = true;
  if (!paths.empty() && paths.size() == files.size())
    code = Code::load(paths, program, probes, unit);
  context = std::make_unique<z3::context>();
  return code != nullptr;
}

Encoding *PathSolver::State::encodingOf(llvm::Function &function, unsigned level,
                                        const Budget &budget) {
  if (!flatCopies.contains(&function))
    flatCopies.emplace(&function, code->flatten(function, budget));
  llvm::Function *flat = flatCopies.at(&function);
  std::unique_ptr<Encoding> &encoding = encodings[{&function, level}];
  if (flat && !encoding)
    encoding = encode(*context, *code, *flat, unrollings[level], budget);
  return encoding.get();
}

Answer PathSolver::State::answer(const Request &request) {
  const Budget &budget = request.budget;
  if (!load(budget) || code->holdersOf(request.body).empty())
    return {Answer::Kind::Unsupported};
  Encoding *summary = encodingOf(code->entry(), 0, budget);
  if (!summary)
    return askInEachHolder(request);
  const bool unrolls = budget.level > 0 && !summary->loops.empty();
  Answer found = askAtEntry(*summary, request, !unrolls);
  if (found.kind == Answer::Kind::Impossible)
    return found;
  if (code->holdersOf(request.body) != std::vector{&code->entry()} ||
      request.scope == Scope::InsidePre)
    if (Answer local = askInEachHolder(request); local.kind == Answer::Kind::Impossible)
      return local;
  return unrolls ? askAtEntry(*encodingOf(code->entry(), budget.level, budget), request, true)
                 : found;
}

/// The ways to the goal that pass through code which is not encoded.
Term PathSolver::State::unfollowed(const Encoding &encoding, const Request &request) {
  // However the unit is entered again, it is with an input that the encoding admits.
  const bool isOnlyInUnit = code->holdersOf(request.body) == std::vector{&code->entry()};
  Term some = context->bool_val(!isOnlyInUnit && hasSetUp(program, shapes, unit) &&
                                code->mayRun(code->reachOfSetUp(), request.body));
  for (const UnfollowedCall &call : encoding.calls)
    if ((!isOnlyInUnit && code->mayRun(*call.reach, request.body)) ||
        (request.scope == Scope::InsidePre && call.reach->reentersUnit))
      some = either(some, call.reached);
  return some;
}

Answer PathSolver::State::askAtEntry(Encoding &encoding, const Request &request, bool wantsInput) {
  const Budget &budget = request.budget;
  const spec::Process *process =
      request.scope == Scope::InsidePre ? specification.findProcess(unit.process) : nullptr;
  const Inputs inputs(encoding, program, program.functions[unit.function], shapes,
                      process && unit.validInput != model::noId ? unit.validInput : unit.input,
                      request.nearest, 4 + 2 * unrollings[budget.level].iterations);
  const Question question(encoding, probes, request.outcomes,
                          process
                              ? givenByContract(*context, specification, *process, inputs.whole())
                              : std::vector<Given>());
  std::optional<Query> query;
  const bool isSummary = &encoding == encodingOf(code->entry(), 0, budget);
  const Term goal =
      both(question.given(), either(question.happens(), unfollowed(encoding, request)));
  const Query::Result result =
      solveWithInvariants(query, encoding, goal, budget, isSummary && budget.level > 0);
  if (result == Query::Result::Impossible)
    return {.kind = Answer::Kind::Impossible, .proof = question.explain(*query, budget)};
  if (result == Query::Result::Undecided || !wantsInput)
    return {};

  query->require(both(question.happens(), inputs.canBeBuilt(question.order())));
  if (query->solve() != Query::Result::Possible)
    return {};
  std::vector<Term> exactPaths;
  for (const Term &approximation : query->approximations())
    exactPaths.push_back(negate(approximation));
  query->prefer(exactPaths);
  query->prefer(inputs.likenesses());
  model::Value input = inputs.valueIn(*query);
  if (input == request.nearest)
    return {};
  return {Answer::Kind::Candidate, std::move(input)};
}

/// A goal that no entry into the functions that hold it can reach needs no calling context.
Answer PathSolver::State::askInEachHolder(const Request &request) {
  const Budget &budget = request.budget;
  Answer proved;
  bool occurs = false;
  for (llvm::Function *holder : code->holdersOf(request.body)) {
    Encoding *encoding = encodingOf(*holder, 0, budget);
    if (!encoding)
      return {Answer::Kind::Unsupported};
    const Question question(*encoding, probes, request.outcomes, {});
    std::optional<Query> query;
    if (solveWithInvariants(query, *encoding, question.happens(), budget, budget.level > 0) !=
        Query::Result::Impossible)
      return {};
    if (!occurs)
      proved = {.kind = Answer::Kind::Impossible, .proof = question.explain(*query, budget)};
    occurs |= !question.happens().is_false();
  }
  return proved;
}

PathSolver::PathSolver(const model::OutFolder &out, const model::Program &program,
                       const model::ProbeTable &probes, const spec::Specification &specification,
                       const model::ShapeTable &shapes, const model::Unit &unit)
    : state(new State{out, program, probes, specification, shapes, unit}) {}

PathSolver::~PathSolver() = default;

Answer PathSolver::reach(model::ProbeId goal, Scope scope, const model::Value &nearest,
                         const Effort &effort) {
  return evaluate({goal}, scope, nearest, effort);
}

Answer PathSolver::evaluate(const std::vector<model::ProbeId> &outcomes, Scope scope,
                            const model::Value &nearest, const Effort &effort) {
  const model::BodyId body = state->probes.probes[outcomes.back()].body;
  if (state->unit.function == model::noId || body == model::noId || effort.level > highestLevel)
    return {Answer::Kind::Unsupported};
  try {
    return state->answer({outcomes, body, scope, nearest, Budget(effort)});
  } catch (const OutOfTime &) {
    return {};
  }
}

} // namespace rbt::solve
