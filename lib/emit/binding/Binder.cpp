#include "Binder.h"

#include "../harness/Literals.h"
#include "rbt/spec/SourceLines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {

void Binder::refuse(const model::Place &place, std::string code, std::string message) const {
  throw model::InputError(
      std::vector{model::Diagnostic{.place = place,
                                    .message = std::move(message),
                                    .sourceLine = spec::sourceLineAt(program.specifications, place),
                                    .code = std::move(code)}});
}

const std::string &Binder::nameFor(const std::string &key, std::string_view hint) {
  const auto [entry, isNew] = names.try_emplace(key);
  if (isNew)
    entry->second = freshName(hint);
  return entry->second;
}

std::string Binder::freshName(std::string_view hint) {
  // The harness, the oracle and the runtime have no name that starts so.
  const std::string stem = "rbt_contract_" + identifierFrom(hint);
  const unsigned use = ++uses[stem];
  return use == 1 ? stem : freshName(fmt::format("{}_{}", hint, use));
}

const spec::Type *Binder::entryOf(const spec::Type &map) {
  const spec::Type entry{.kind = spec::TypeKind::Record,
                         .fields = {{"key", map.key}, {"value", map.element}}};
  return &entries.try_emplace(&map, entry).first->second;
}

bool Binder::isEntry(const spec::Type &type) const {
  return llvm::any_of(entries, [&](const auto &entry) { return &entry.second == &type; });
}

void Binder::noteGiven(const spec::Type &given, bool isString, const model::Place &place) {
  if (givenAsString.try_emplace(&given, isString).first->second != isString)
    refuse(place, "cannot-bind",
           fmt::format("'{}' is held by a number in one place and by a string in another, so its "
                       "values cannot be compared",
                       spec::toString(given)));
}

bool Binder::isHeldByStrings(const spec::Type &given) const {
  const auto known = givenAsString.find(&given);
  return known != givenAsString.end() && known->second;
}

Oracle &Binder::oracle(model::SourceId source, Destination destination) {
  model::ProbeTable *probes = destination == Destination::Harness ? &context.probes : nullptr;
  return oracles.try_emplace({source, destination}, probes).first->second;
}

std::string Binder::callOracle(Code &code, const std::function<OracleFunction(Oracle &)> &compile,
                               const std::function<std::string(const Reading &)> &argument) {
  Oracle &compiler = oracle(code.source, code.files.destination);
  const OracleFunction function = compile(compiler);
  code.files.add(code.source, compiler.takeDefinitions());
  return function.call(argument);
}

void defineOnce(GeneratedFiles &files, model::SourceId source, const std::string &name,
                const std::function<std::string(Code &)> &write) {
  if (!files.isFirst(source, name))
    return;
  files.include(source, "\"rbt_binding.h\"");
  Code body(files, source, Code::Locals::Vanish);
  const std::string head = write(body);
  files.add(source, fmt::format("\n{} {{\n{}}}\n", head, body.text()));
}

std::string clauseAt(const std::string &clause, const model::Place &place) {
  return fmt::format("{}, {}, {}", stringLiteral(clause), stringLiteral(place.file), place.line);
}

std::string misread(const std::string &clause, const model::Place &place) {
  return fmt::format("rbt_misread({})", clauseAt(clause, place));
}

std::string mistyped(const std::string &clause, const model::Place &place) {
  return fmt::format("rbt_mistyped({})", clauseAt(clause, place));
}

std::string defineValue(Code &code, const spec::Type &type, std::string_view hint,
                        const std::string &value) {
  std::string name = code.fresh(hint);
  code.line("{} {} = {};", representation(type), name, value);
  return name;
}

std::string readIf(Code &code, const spec::Type &type, const std::string &condition,
                   const std::string &otherwise, const std::function<std::string()> &read) {
  std::string name = code.fresh("value");
  code.line("{} {};", representation(type), name);
  code.block(fmt::format("if ({})", condition), [&] { code.line("{} = {};", name, read()); });
  code.block("else", [&] { code.line("{} = {};", name, unbox(type, otherwise)); });
  return name;
}

std::string shown(const model::Type &type) {
  return type.spelling.empty() ? type.name : llvm::StringRef(type.spelling).rtrim().str();
}

std::string suggestion(const std::string &name, const std::vector<std::string> &candidates) {
  const auto closest = model::closestName(name, candidates);
  return closest ? fmt::format(" (did you mean '{}'?)", *closest) : "";
}

} // namespace rbt::emit::binding
