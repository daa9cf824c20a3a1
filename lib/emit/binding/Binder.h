// What everything that ties one specification to one program shares.
#pragma once

#include "../harness/Context.h"
#include "../harness/Recipe.h"
#include "rbt/emit/Oracle.h"

#include <deque>
#include <map>

namespace rbt::emit::binding {

struct RecordLayout;

class Binder {
public:
  Binder(Context &context, const spec::Specification &specification)
      : context(context), program(context.program), specification(specification) {}

  Context &context;
  const model::Program &program;
  const spec::Specification &specification;

  /// A record type, the C type that holds it, its storage and the first of its mappings.
  using RecordKey = std::tuple<const spec::Type *, model::TypeId, Storage, const spec::Mapping *>;
  std::map<RecordKey, std::shared_ptr<RecordLayout>> records;
  /// Recipes and readers refer to these.
  std::vector<std::shared_ptr<RecordLayout>> completeRecords;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }

  /// Throws InputError, with the specification's line.
  [[noreturn]] void refuse(const model::Place &place, std::string code, std::string message) const;

  /// A name for file scope: the same for the same key, and different for different ones.
  const std::string &nameFor(const std::string &key, std::string_view hint);
  std::string freshName(std::string_view hint);

  /// The record of "key" and "value" that stands for one element of a map.
  const spec::Type *entryOf(const spec::Type &map);
  bool isEntry(const spec::Type &type) const;

  /// Mappings that the specification does not have as such, kept for as long as it is.
  const std::vector<spec::Mapping> &keep(std::vector<spec::Mapping> mappings) {
    return kept.emplace_back(std::move(mappings));
  }

  const spec::Process &keep(spec::Process process) {
    return keptProcesses.emplace_back(std::move(process));
  }

  /// A `given` type is held by numbers everywhere, or by strings everywhere.
  void noteGiven(const spec::Type &given, bool isString, const model::Place &place);
  bool isHeldByStrings(const spec::Type &given) const;

  Oracle &oracle(model::SourceId source, Destination destination);
  /// The code of a call of what `compile` gives. Its definition joins the code's file.
  std::string callOracle(Code &code, const std::function<OracleFunction(Oracle &)> &compile,
                         const std::function<std::string(const Reading &)> &argument);

private:
  std::map<std::string, std::string> names;
  std::map<std::string, unsigned> uses;
  std::map<const spec::Type *, spec::Type> entries;
  std::deque<std::vector<spec::Mapping>> kept;
  std::deque<spec::Process> keptProcesses;
  std::map<const spec::Type *, bool> givenAsString;
  std::map<std::pair<model::SourceId, Destination>, Oracle> oracles;
};

/// Adds a function to the file, the first time that the file needs `name`. `write` writes the
/// body, and gives all that comes before its opening brace.
void defineOnce(GeneratedFiles &files, model::SourceId source, const std::string &name,
                const std::function<std::string(Code &)> &write);

/// `"clause", "file", line`, as the runtime's verdicts take them.
std::string clauseAt(const std::string &clause, const model::Place &place);

/// A call that says that the state cannot be read back, since `clause` does not hold.
std::string misread(const std::string &clause, const model::Place &place);
/// The same for a value that lies outside its type.
std::string mistyped(const std::string &clause, const model::Place &place);

/// Defines a variable of the type's representation, and gives its name.
std::string defineValue(Code &code, const spec::Type &type, std::string_view hint,
                        const std::string &value);

/// What `read` gives where `condition` holds, and otherwise the boxed value `otherwise`.
std::string readIf(Code &code, const spec::Type &type, const std::string &condition,
                   const std::string &otherwise, const std::function<std::string()> &read);

/// The type as a message names it.
std::string shown(const model::Type &type);

/// " (did you mean 'x'?)", or nothing.
std::string suggestion(const std::string &name, const std::vector<std::string> &candidates);

} // namespace rbt::emit::binding
