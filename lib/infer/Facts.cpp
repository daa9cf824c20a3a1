#include "Memo.h"

#include <llvm/ADT/SetVector.h>

namespace rbt::infer {

Facts::Facts(const model::Program &program, std::set<model::FunctionId> stubs)
    : program(program), stubs(std::move(stubs)), remembered(std::make_unique<Memo>()) {
  Memo &index = *remembered;
  index.callers.resize(program.functions.size());
  index.writers.resize(program.globals.size());
  for (const auto &[id, described] : llvm::enumerate(program.functions)) {
    if (!isStub(id)) {
      for (const model::FunctionId callee : described.callees)
        index.callers[callee].push_back(id);
      for (const model::GlobalId global : described.writtenGlobals)
        index.writers[global].push_back(id);
    }
    index.releases |= described.name == "free" || described.name == "realloc" ||
                      described.name.starts_with("operator delete");
    std::vector<model::TypeId> mentioned{
        described.returns.pointer.castTo.value_or(described.result)};
    for (const model::Parameter &parameter : described.parameters) {
      mentioned.push_back(typeInUse(parameter));
      index.releases |= parameter.use.freed;
      if (parameter.use.castTo)
        index.conversions[parameter.type].push_back(*parameter.use.castTo);
    }
    std::set<std::string> records;
    for (model::TypeId inner : mentioned) {
      while (type(inner).kind == model::TypeKind::Pointer)
        inner = type(inner).target;
      if (records.insert(type(inner).name).second)
        index.users[type(inner).name].push_back(id);
    }
  }
}

Facts::~Facts() = default;

std::vector<model::FunctionId>
Facts::reachedFrom(const std::vector<model::FunctionId> &roots) const {
  llvm::SetVector<model::FunctionId> reached(roots.begin(), roots.end());
  for (std::size_t i = 0; i < reached.size(); ++i)
    if (!isStub(reached[i]))
      reached.insert(function(reached[i]).callees.begin(), function(reached[i]).callees.end());
  return {reached.begin(), reached.end()};
}

bool Facts::programReleases() const { return remembered->releases; }

std::vector<bool> callersOf(const Facts &facts, llvm::function_ref<bool(model::FunctionId)> does) {
  std::vector<bool> found(facts.program.functions.size());
  std::vector<model::FunctionId> pending;
  for (model::FunctionId id = 0; id < found.size(); ++id)
    if (does(id))
      pending.push_back(id);
  while (!pending.empty()) {
    const model::FunctionId id = pending.back();
    pending.pop_back();
    if (!found[id])
      llvm::append_range(pending, facts.memo().callers[id]);
    found[id] = true;
  }
  return found;
}

bool mayDo(const Facts &facts, model::FunctionId function, Deed deed,
           llvm::function_ref<bool(model::FunctionId)> does) {
  std::vector<bool> &doers = facts.memo().doers[deed];
  if (doers.empty())
    doers = callersOf(facts, does);
  return doers[function];
}

const std::vector<model::FunctionId> &usersOf(const Facts &facts, const model::Type &record) {
  static const std::vector<model::FunctionId> none;
  return record.name.empty() ? none : facts.memo().users[record.name];
}

} // namespace rbt::infer
