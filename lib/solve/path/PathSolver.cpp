#include "rbt/solve/PathSolver.h"

#include "Bitcode.h"
#include "Consequences.h"
#include "Invariants.h"
#include "Question.h"

#include <llvm/ADT/SetVector.h>

#include <malloc.h>

namespace rbt::solve {
namespace {

using namespace path;

/// The calls of functions in further files are not followed.
constexpr std::size_t mostSources = 16;
constexpr unsigned pathSolverMegabytes = 64;

/// By level of effort.
constexpr std::array<Unrolling, highestLevel + 1> unrollings{{
    {0, 8, 2'000},
    {3, 32, 6'000},
    {8, 64, 16'000},
    {20, 128, 40'000},
    {48, 256, 80'000},
}};

/// The iterations that a trail decides count as decided by constants.
constexpr unsigned mostFollowedIterations = 256;
constexpr unsigned followedElements = 64;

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

void addTo(model::Proof &whole, const model::Proof &part) {
  for (const model::Proof::Premise &premise : part.premises)
    if (llvm::none_of(whole.premises, [&](const model::Proof::Premise &other) {
          return other.place == premise.place && other.text == premise.text;
        }))
      whole.premises.push_back(premise);
  for (const std::string &assumption : part.assumptions)
    if (!llvm::is_contained(whole.assumptions, assumption))
      whole.assumptions.push_back(assumption);
}

struct PathSolver::State {
  struct Request {
    const Outcomes &outcomes;
    model::BodyId body;
    Scope scope;
    const model::Value &nearest;
    Budget budget;
  };

  /// A request in the terms of one encoding of the unit.
  struct Attempt {
    Attempt(State &state, Encoding &encoding, const Request &request, unsigned elements = 0);

    Encoding &encoding;
    const spec::Process *process;
    Inputs inputs;
    Question question;
    std::optional<Query> query;
    Query::Result result = Query::Result::Undecided;
  };

  bool load(const Budget &budget);
  void releaseMemory(const Effort &effort);
  Encoding *encodingOf(llvm::Function &function, unsigned level, const Budget &budget);
  /// Null unless a question has made it.
  const Encoding *summary() { return code ? encodings[{&code->entry(), 0}].get() : nullptr; }
  Answer answer(const Request &request);
  Answer proveAtEntry(Attempt &attempt, const Request &request, bool seeksInvariants);
  Answer proveInEachHolder(const Request &request);
  static Answer findInput(Attempt &attempt, const Request &request);
  Term unfollowed(const Encoding &encoding, model::ProbeId goal, Scope scope);
  bool isOnlyInUnit(model::BodyId body) {
    return code->holdersOf(body) == std::vector{&code->entry()};
  }
  void remember(model::ProbeId probe, Scope scope, const model::Proof &proof);

  const model::OutFolder &out;
  const model::Program &program;
  const model::ProbeTable &probes;
  const spec::Specification &specification;
  const model::ShapeTable &shapes;
  const model::Unit &unit;

  SolverMemory memory{pathSolverMegabytes};
  bool isLoaded = false;
  std::map<model::SourceId, Bitcode> files;
  std::unique_ptr<Code> code;
  std::unique_ptr<z3::context> context;
  std::map<const llvm::Function *, llvm::Function *> flatCopies;
  std::map<std::pair<const llvm::Function *, unsigned>, std::unique_ptr<Encoding>> encodings;
  /// What holds for any input holds inside `pre` too, and is kept in both.
  std::map<Scope, Proofs> proofs;
  std::map<Scope, Consequences> consequences;
};

PathSolver::State::Attempt::Attempt(State &state, Encoding &encoding, const Request &request,
                                    unsigned elements)
    : encoding(encoding), process(request.scope == Scope::InsidePre
                                      ? state.specification.findProcess(state.unit.process)
                                      : nullptr),
      inputs(encoding, state.program, state.program.functions[state.unit.function], state.shapes,
             process && state.unit.validInput != model::noId ? state.unit.validInput
                                                             : state.unit.input,
             request.nearest,
             std::max(elements, 4 + 2 * unrollings[request.budget.level].iterations)),
      question(encoding, state.probes, request.outcomes,
               process ? givenByContract(*state.context, state.specification, *process, state.unit,
                                         inputs)
                       : std::vector<Given>()) {}

bool PathSolver::State::load(const Budget &budget) {
  if (isLoaded)
    return code != nullptr;
  std::vector<CodeFile> paths;
  for (const model::SourceId source : sourcesOf(program, program.functions[unit.function]))
    if (const auto path =
            files.try_emplace(source, out, program, source).first->second.await(budget))
      paths.push_back({source, *path});
  isLoaded = true;
  if (!paths.empty() && paths.size() == files.size())
    code = Code::load(paths, program, probes, unit);
  context = std::make_unique<z3::context>();
  return code != nullptr;
}

/// Proofs are kept. All else that Z3 holds can be made again.
void PathSolver::State::releaseMemory(const Effort &effort) {
  if (!effort.deadline || !context || !SolverMemory::isScarce())
    return;
  consequences.clear();
  encodings.clear();
  context.reset();
  malloc_trim(0);
  context = std::make_unique<z3::context>();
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
    return proveInEachHolder(request);
  Attempt summarised(*this, *summary, request);
  Answer found = proveAtEntry(summarised, request, budget.level > 0);
  if (found.kind != Answer::Kind::Impossible &&
      (!isOnlyInUnit(request.body) || request.scope == Scope::InsidePre))
    found = proveInEachHolder(request);
  if (found.kind == Answer::Kind::Impossible)
    return found;
  // The proofs may have used up the work, and inputs have their own.
  budget.workLeft = 2 * budget.work;
  if (budget.level == 0 && summarised.result == Query::Result::Undecided)
    return {};
  if (budget.level == 0 || summary->loops.empty())
    return findInput(summarised, request);
  Attempt unrolled(*this, *encodingOf(code->entry(), budget.level, budget), request);
  found = findInput(unrolled, request);
  return found.kind == Answer::Kind::Candidate ? found : proveAtEntry(unrolled, request, false);
}

/// The ways to the goal that pass through code which is not encoded.
Term PathSolver::State::unfollowed(const Encoding &encoding, model::ProbeId goal, Scope scope) {
  // However the unit is entered again, it is with an input that the encoding admits.
  const auto mayRun = [&](const CallReach &reach) {
    return reach.bodies.contains(probes.probes[goal].body) ||
           (reach.leavesModule && code->hasOtherCopies(goal));
  };
  Term some = context->bool_val(mayRun(code->reachOfHarness()));
  for (const UnfollowedCall &call : encoding.calls)
    if (mayRun(*call.reach) || (scope == Scope::InsidePre && call.reach->reentersUnit))
      some = either(some, call.reached);
  return some;
}

Answer PathSolver::State::proveAtEntry(Attempt &attempt, const Request &request,
                                       bool seeksInvariants) {
  const Question &question = attempt.question;
  const Term goal =
      both(question.given(),
           either(question.happens(),
                  unfollowed(attempt.encoding, request.outcomes.back(), request.scope)));
  attempt.result =
      solveWithInvariants(attempt.query, attempt.encoding, goal, request.budget, seeksInvariants);
  if (attempt.result != Query::Result::Impossible)
    return {};
  return {.kind = Answer::Kind::Impossible,
          .proof = question.explain(*attempt.query, request.budget)};
}

/// Starts from the nearest input and its path, and changes what stands in the way.
Answer PathSolver::State::findInput(Attempt &attempt, const Request &request) {
  const Question &question = attempt.question;
  Formula &formula = attempt.encoding.formula;
  const bool goesOn = attempt.result == Query::Result::Possible;
  Query &query = goesOn ? *attempt.query : attempt.query.emplace(formula, request.budget);
  query.require(both(both(question.given(), question.happens()),
                     attempt.inputs.canBeBuilt(question.order())));
  if (goesOn && query.solve() != Query::Result::Possible)
    return {};
  std::vector<Term> exactPaths;
  for (const Term &approximation : formula.approximations())
    exactPaths.push_back(negate(approximation));
  if (!query.prefer({attempt.inputs.likenesses(), exactPaths}) && !goesOn)
    return {};
  model::Value input = attempt.inputs.valueIn(query);
  if (input == request.nearest)
    return {};
  return {Answer::Kind::Candidate, std::move(input)};
}

void PathSolver::State::remember(model::ProbeId probe, Scope scope, const model::Proof &proof) {
  proofs[scope][probe] = proof;
  proofs[Scope::InsidePre].try_emplace(probe, proof);
  for (auto &[other, known] : consequences)
    if (proofs[other].contains(probe))
      known.add(probe);
}

/// A goal that no entry into the functions that hold it can reach needs no calling context.
Answer PathSolver::State::proveInEachHolder(const Request &request) {
  const Budget &budget = request.budget;
  if (code->hasOtherCopies(request.outcomes.back()) && code->mayLeaveModule())
    return {};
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
                       const model::UnitTable &units, std::size_t unit)
    : state(new State{out, program, probes, specification, units.shapes, units.units[unit]}) {}

PathSolver::~PathSolver() = default;

Answer PathSolver::reach(const std::vector<model::ProbeId> &goal, Scope scope,
                         const model::Value &nearest, const Effort &effort) {
  const model::BodyId body = state->probes.probes[goal.back()].body;
  if (state->unit.function == model::noId || body == model::noId || effort.level > highestLevel)
    return {Answer::Kind::Unsupported};
  if (auto proof = deduce(goal, scope))
    return {.kind = Answer::Kind::Impossible, .proof = std::move(*proof)};
  state->releaseMemory(effort);
  try {
    Answer answer = state->answer({goal, body, scope, nearest, Budget(effort)});
    if (answer.kind == Answer::Kind::Impossible && goal.size() == 1 &&
        !state->code->isOfOperation(goal[0]))
      state->remember(goal[0], scope, answer.proof);
    return answer;
  } catch (const OutOfBudget &) {
    return {};
  }
}

std::optional<model::Proof> PathSolver::proveForAnyCaller(const std::vector<model::ProbeId> &goal,
                                                          const Effort &effort) {
  const model::Value any = model::simplestValue(state->shapes, state->unit.input);
  const State::Request request{goal, state->probes.probes[goal.back()].body, Scope::AnyInput, any,
                               Budget(effort)};
  try {
    if (!state->load(request.budget) || state->code->hasOtherCopies(goal.back()))
      return std::nullopt;
    Answer answer = state->proveInEachHolder(request);
    return answer.kind == Answer::Kind::Impossible ? std::optional(std::move(answer.proof))
                                                   : std::nullopt;
  } catch (const OutOfBudget &) {
    return std::nullopt;
  }
}

Answer PathSolver::follow(const std::vector<model::ProbeId> &goal, Scope scope,
                          const model::Value &nearest, const std::vector<model::ProbeId> &trail,
                          const Effort &effort) {
  const State::Request request{goal, state->probes.probes[goal.back()].body, scope, nearest,
                               Budget(effort)};
  if (!state->summary() || state->summary()->loops.empty())
    return {};
  llvm::Function &flat = state->summary()->function;
  state->releaseMemory(effort);
  Unrolling unrolling = unrollings[request.budget.level];
  unrolling.countedIterations = mostFollowedIterations;
  Trail outcomes(trail);
  try {
    const auto encoding =
        encode(*state->context, *state->code, flat, unrolling, request.budget, &outcomes);
    State::Attempt attempt(*state, *encoding, request, followedElements);
    return State::findInput(attempt, request);
  } catch (const OutOfBudget &) {
    return {};
  }
}

std::optional<model::Proof> PathSolver::deduce(const std::vector<model::ProbeId> &goal,
                                               Scope scope) {
  const Proofs &proofs = state->proofs[scope];
  if (proofs.empty())
    return std::nullopt;
  for (const model::ProbeId outcome : goal)
    if (const auto found = proofs.find(outcome); found != proofs.end())
      return found->second;
  const Encoding *summary = state->summary();
  const model::BodyId body = state->probes.probes[goal.back()].body;
  if (!summary || state->code->holdersOf(body).empty())
    return std::nullopt;
  const Term ways =
      either(waysTo(*summary, goal.back()), state->unfollowed(*summary, goal.back(), scope));
  if (ways.is_false()) {
    const model::Value any = model::simplestValue(state->shapes, state->unit.input);
    Answer answer = state->answer({goal, body, scope, any, Budget(Effort{})});
    return answer.kind == Answer::Kind::Impossible ? std::optional(std::move(answer.proof))
                                                   : std::nullopt;
  }
  return state->consequences.try_emplace(scope, *summary, proofs).first->second.refute(ways);
}

} // namespace rbt::solve
