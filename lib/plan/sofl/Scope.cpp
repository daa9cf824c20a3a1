
#include "Scope.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

std::vector<std::string> partsOfName(llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(name, parts, ".-> ");
  return {parts.begin(), parts.end()};
}

/// The globals that the function can reach come first, then those of its file.
std::vector<Path> globalsAround(const Planner &planner, model::FunctionId function) {
  const model::Program &program = planner.program;
  std::set<model::GlobalId> reached;
  for (const model::FunctionId callee : planner.facts.reachedFrom({function}))
    reached.insert(program.functions[callee].globals.begin(),
                   program.functions[callee].globals.end());
  std::vector<Path> globals;
  for (const auto &[id, global] : llvm::enumerate(program.globals)) {
    Path &path =
        globals.emplace_back(pathOf(program, Path::Kind::Global, global.name, global.type));
    path.index = id;
    path.use = global.use;
  }
  std::ranges::sort(globals, {}, [&](const Path &path) {
    const model::Global &global = program.globals[path.index];
    return std::tuple(global.inSystemHeader, !reached.contains(path.index),
                      global.source != program.functions[function].source, path.index);
  });
  return globals;
}

} // namespace

std::optional<Path> memberOf(const model::Program &program, const Path &holder,
                             const std::string &name) {
  std::vector<Path> members = membersOf(program, holder);
  for (Path &member : llvm::reverse(members))
    if (member.name == name)
      return std::move(member);
  return std::nullopt;
}

Scope::Scope(const model::Program &program, const Path &record)
    : program(&program), roots(membersOf(program, record)) {
  const model::TypeId type = pointeeOf(program, record.type).value_or(record.type);
  description = fmt::format("member of '{}'", shown(program.types[type]));
}

Scope::Scope(const Planner &planner, model::FunctionId id, bool parameters)
    : program(&planner.program), function(&planner.function(id)) {
  description = fmt::format("parameter of '{}', data member or global", function->name);
  for (const auto &[index, parameter] : llvm::enumerate(function->parameters)) {
    Path path = pathOf(*program, Path::Kind::Parameter, parameter.name, parameter.type);
    path.index = index;
    path.use = parameter.use;
    if (parameters)
      roots.push_back(std::move(path));
  }
  if (function->owner && function->kind != model::FunctionKind::StaticMethod)
    llvm::append_range(roots, membersOf(*program, {.type = *function->owner}));
  llvm::append_range(roots, globalsAround(planner, id));
}

std::optional<Path> Scope::find(const std::string &name) const {
  const std::vector<std::string> parts = partsOfName(name);
  if (parts.empty())
    return std::nullopt;
  const auto root = llvm::find_if(roots, [&](const Path &path) {
    return path.name == parts[0] || path.name.ends_with("::" + parts[0]);
  });
  std::optional<Path> path;
  if (llvm::is_contained(resultNames, parts[0]))
    path = pathOf(*program, Path::Kind::Result, "the result", function->result);
  else if (root != roots.end())
    path = *root;
  for (const std::string &part : llvm::drop_begin(parts))
    path = path ? memberOf(*program, *path, part) : std::nullopt;
  return path;
}

Path Scope::resolve(const Binder &binder, const spec::CodeName &name) const {
  if (auto path = find(name.text))
    return *path;
  const std::vector<std::string> parts = partsOfName(name.text);
  if (const auto first = parts.size() > 1 ? find(parts[0]) : std::nullopt)
    return Scope(*program, *first)
        .resolve(binder, {llvm::join(llvm::drop_begin(parts), "."), name.place});
  std::vector<std::string> candidates;
  for (const Path &root : roots)
    candidates.push_back(root.name);
  const std::string missing = parts.empty() ? name.text : parts[0];
  binder.refuse(
      name.place, "unknown-code-name",
      fmt::format("'{}' names no {}{}", missing, description, suggestion(missing, candidates)));
}

Path Scope::resolveBeside(const Binder &binder, const Path &sibling,
                          const spec::CodeName &name) const {
  if (sibling.kind == Path::Kind::Member)
    if (auto path = Scope(*program, *sibling.parent).find(name.text))
      return *path;
  return resolve(binder, name);
}

std::vector<Path> Scope::integersBeside(const Path &sibling) const {
  std::vector<Path> integers =
      sibling.kind == Path::Kind::Member ? membersOf(*program, *sibling.parent) : roots;
  std::erase_if(integers, [&](const Path &path) {
    const bool isElsewhere =
        path.kind == Path::Kind::Global && sibling.kind == path.kind &&
        program->globals[path.index].source != program->globals[sibling.index].source;
    return path.kind != sibling.kind || isElsewhere ||
           (path.isConst && path.kind == Path::Kind::Global) ||
           program->types[path.type].kind != model::TypeKind::Integer;
  });
  return integers;
}

std::vector<Path> Scope::freeMembers() const {
  std::vector<Path> members = function ? std::vector<Path>{} : roots;
  std::erase_if(members, [&](const Path &path) { return claimed.contains(path.name); });
  return members;
}

std::string firstPartOf(const std::string &name) { return name.substr(0, name.find('.')); }

std::string lastPartOf(const std::string &name) { return name.substr(name.find_last_of(".>") + 1); }

} // namespace rbt::plan
