#include "Context.h"

#include "Catalogue.h"
#include "Stubs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::emit {

Context::Context(const model::Program &program, model::ProbeTable &probes)
    : program(program), probes(probes), ownCatalogue(std::make_unique<Catalogue>(*this)),
      ownStubs(std::make_unique<Stubs>(*this)) {
  for (model::BodyId id = 0; id < probes.bodies.size(); ++id)
    bodies.emplace(probes.bodies[id].key, id);
  for (model::AtomId id = 0; id < probes.atoms.size(); ++id)
    if (const model::Atom &atom = probes.atoms[id];
        atom.whenTrue == model::noId ||
        probes.probes[atom.whenTrue].kind != model::ProbeKind::Fault)
      atoms.emplace(atom.body, id);
  for (model::ProbeId id = 0; id < probes.probes.size(); ++id)
    if (probes.probes[id].kind == model::ProbeKind::Statement)
      statements.emplace(probes.probes[id].body, id);
}

Context::~Context() = default;

model::ShapeId Context::addShape(model::Shape shape) {
  shapes.push_back(std::move(shape));
  return shapes.size() - 1;
}

model::ShapeId Context::addRecord(std::vector<model::Field> fields) {
  std::set<std::string> names;
  for (model::Field &field : fields)
    while (!names.insert(field.name).second)
      field.name += '\'';
  return addShape({.kind = model::ShapeKind::Record, .fields = std::move(fields)});
}

model::ShapeId Context::addChoice(std::vector<model::Field> alternatives) {
  const model::ShapeId id = addRecord(std::move(alternatives));
  shapes[id].kind = model::ShapeKind::Choice;
  return id;
}

model::ShapeId Context::addOptional(model::ShapeId present) {
  const model::ShapeId id = addChoice({{"nil", addRecord({})}, {"value", present}});
  shapes[id].isOptional = true;
  return id;
}

model::ShapeId Context::addSequence(model::ShapeId element, model::Shape limits) {
  limits.kind = model::ShapeKind::Sequence;
  limits.element = element;
  return addShape(std::move(limits));
}

std::vector<model::FunctionId>
Context::reachedFrom(const std::vector<model::FunctionId> &roots) const {
  llvm::SetVector<model::FunctionId> reached(roots.begin(), roots.end());
  for (std::size_t i = 0; i < reached.size(); ++i)
    if (!stubs().replaces(reached[i]))
      reached.insert(function(reached[i]).callees.begin(), function(reached[i]).callees.end());
  return {reached.begin(), reached.end()};
}

std::vector<model::FunctionId>
Context::callsToBuild(const std::vector<model::Field> &fields) const {
  llvm::SetVector<model::ShapeId> seen;
  for (const model::Field &field : fields)
    seen.insert(field.shape);
  std::vector<model::FunctionId> called;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const model::Shape &shape = shapes[seen[i]];
    for (const auto &[_, function] : llvm::make_range(calls.equal_range(seen[i])))
      called.push_back(function);
    if (shape.kind == model::ShapeKind::Sequence)
      seen.insert(shape.element);
    for (const model::Field &field : shape.fields)
      seen.insert(field.shape);
  }
  return called;
}

std::optional<model::BodyId> Context::bodyOf(const model::Function &function) const {
  const auto found = bodies.find(function.bodyKey);
  return found == bodies.end() ? std::nullopt : std::optional(found->second);
}

std::vector<const model::Atom *> Context::atomsOf(const model::Function &function) const {
  std::vector<const model::Atom *> own;
  if (const auto body = bodyOf(function))
    for (const auto &[_, atom] : llvm::make_range(atoms.equal_range(*body)))
      own.push_back(&probes.atoms[atom]);
  return own;
}

std::vector<std::string_view> Context::statementsOf(const model::Function &function) const {
  std::vector<std::string_view> texts;
  if (const auto body = bodyOf(function))
    for (const auto &[_, probe] : llvm::make_range(statements.equal_range(*body)))
      texts.emplace_back(probes.probes[probe].text);
  return texts;
}

} // namespace rbt::emit
