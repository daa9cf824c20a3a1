// What the checker knows of the declarations: every name, and what it has been resolved to.
#pragma once

#include "Problems.h"
#include "Syntax.h"
#include "rbt/spec/ProgramTypes.h"

namespace rbt::spec::sofl {

/// The declarations of one kind. A name may repeat in different modules.
template <class Entry> class Table {
public:
  /// Null, after an error, when the module already has the name.
  Entry *add(const syntax::Declaration &declaration, const Entry &entry, Problems &problems) {
    const auto &[name, place] = declaration.name;
    const auto [at, isNew] = slots.try_emplace({name, declaration.module}, place, entry);
    if (isNew)
      return &at->second.second;
    problems.error(place, "duplicate",
                   "'" + name + "' is already declared at " + toString(at->second.first));
    return nullptr;
  }

  /// The module's own, else the one outside every module, else another module's.
  Entry *find(const std::string &name, const std::string &module) {
    auto at = slots.find({name, module});
    if (at == slots.end())
      at = slots.lower_bound({name, ""});
    return at != slots.end() && at->first.first == name ? &at->second.second : nullptr;
  }

  void addNamesTo(std::vector<std::string> &names) const {
    for (const auto &slot : slots)
      names.push_back(slot.first.first);
  }

private:
  std::map<std::pair<std::string, std::string>, std::pair<model::Place, Entry>> slots;
};

/// A constant is checked when it is first needed, since declarations come in any order.
struct ConstantEntry {
  const syntax::Constant *syntax = nullptr;
  ExprPtr value;
  std::size_t nodes = 0;
  bool isBeingChecked = false;
};

struct Context {
  Context(const syntax::Document &document, const model::Program *program,
          Specification &specification, Problems &problems);

  /// These give the Unknown type after an error.
  const Type *resolve(const syntax::TypeNode &node, const std::string &module);
  /// A declared or built-in type, or one of the program's; null if there is none of that name.
  const Type *findType(const std::string &name, const std::string &module);
  void declareTypes();
  /// Reports a field that the type does not have.
  std::optional<std::size_t> findField(const Type &record, const syntax::Name &name);

  /// The process that a possibly shortened name means, or null. Reports an ambiguous one.
  Process *findProcess(const syntax::Name &name, const std::string &module);
  std::vector<std::string> processNames() const;

  const syntax::Document &document;
  /// Null for `rbt check` on specifications alone.
  const model::Program *program;
  Specification &specification;
  Problems &problems;
  std::optional<ProgramTypes> programTypes;

  Table<Type *> types;
  Table<ConstantEntry> constants;
  Table<const Variable *> state;
  Table<Function *> functions;
  std::vector<const Type *> enumerations;
  std::map<std::string, const Variable *> programConstants;
  /// By a query's name and how many arguments it has.
  std::map<std::pair<std::string, std::size_t>, const Query *> queries;
  /// Of the expression being checked, with the constants that it needs.
  unsigned depth = 0;

private:
  void define(Type &type, const syntax::TypeNode &node, const std::string &module);
};

/// Whether `qualified` is `name`, or ends in `::name`.
bool isCalled(const std::string &qualified, const std::string &name);

} // namespace rbt::spec::sofl
