// Generated C and C++. The same calls write a target's harness and an exported suite.
#pragma once

#include "rbt/model/Literals.h"
#include "rbt/model/TypeTraits.h"
#include "rbt/model/Unsupported.h"
#include "rbt/oracle/Oracle.h"
#include "rbt/plan/Plan.h"

#include <fmt/core.h>

#include <functional>
#include <map>
#include <set>
#include <string_view>

namespace rbt::emit {

// The emitter's whole vocabulary is the plan's.
using namespace plan;
using model::Unsupported;
using oracle::box, oracle::unbox, oracle::fieldNames, oracle::representation;
using oracle::Oracle, oracle::OracleFunction, oracle::Reading;

/// A piece of a text that a test has built, while it waits for the others.
struct SuppliedPiece {
  std::string boxed;
  /// Known in an exported test.
  std::optional<std::string> text;
};

/// For code that follows public headers in place of the sources: all of it goes to one file.
struct StandAlone {
  /// For a reproducer; null for a file of exported tests.
  const model::Unit *unit = nullptr;
  /// The file has its language.
  model::SourceId source = 0;
  /// The sources that an export would have put some of the code in.
  std::set<model::SourceId> visited;
};

/// What follows each of the program's sources, at file scope. A harness follows macro-expanded
/// text. An export follows an #include of the original: people read it, and it has no probes.
/// Neither has a system header, or at file scope a name that does not start with rbt_.
class GeneratedFiles {
public:
  /// For a harness, whose contracts' probes are appended to `probes`. With null, for an export.
  GeneratedFiles(const model::Program &program, const Plan &plan, model::ProbeTable *probes);

  const model::Program &program;
  const Plan &plan;
  model::ProbeTable *const probes;
  /// A file as the code names it.
  std::function<std::string(const std::string &)> shownPath = std::identity();
  std::map<const Join *, std::map<std::size_t, SuppliedPiece>> suppliedPieces;
  /// The Verdict probe of the `post` of each process that is a unit.
  std::map<const spec::Process *, model::ProbeId> verdicts;

  /// Statements to run at the entry of bodies and between their statements, by key. An export has
  /// no use for them.
  std::map<std::string, std::string> entryCode;
  std::map<std::string, std::string> betweenStatements;
  std::map<std::pair<std::string, std::uint32_t>, std::string> atAnnotations;
  /// Whether some file needs the functions of rbt_streams.h.
  bool usesStreams = false;

  /// A reproducer is an export with this set.
  std::optional<StandAlone> standAlone;

  bool exporting() const { return !probes; }
  bool isCxx(model::SourceId source) const;

  /// A function's text is added when it is complete, so what is added meanwhile comes before it.
  void add(model::SourceId source, std::string_view text);
  /// True the first time that it is asked of a key: for what a file must define only once.
  bool isFirst(model::SourceId source, const std::string &key);
  /// `header` is one of the runtime's, written with its quotes.
  void include(model::SourceId source, const std::string &header);
  /// A name for file scope that nothing else in the program has.
  std::string freshName(std::string_view hint);
  /// The same for the same key.
  const std::string &nameFor(const std::string &key, std::string_view hint);
  /// It compiles the contracts that the file checks.
  Oracle &oracle(model::SourceId source);
  /// Whether the program has a function, variable, type or constant of that name.
  bool isTaken(const std::string &name) const { return taken.contains(name); }
  /// Whether the program has a name of one of rbt_test.h's short macros, such as EXPECT_EQ.
  bool needsLongNames() const;
  bool isOverloaded(const model::Function &function) const {
    return overloaded.contains(function.name);
  }
  /// What goes before a declaration that C and C++ files share.
  std::string_view cLinkage(model::SourceId source) const;

  bool hasCode(model::SourceId source) const { return !files[source].text.empty(); }
  /// The includes, then all that was added.
  std::string text(model::SourceId source) const;

private:
  struct File {
    std::string includes;
    std::string text;
    std::set<std::string> keys;
  };
  File &fileOf(model::SourceId source);

  std::vector<File> files;
  std::set<std::string> taken;
  std::set<std::string> overloaded;
  std::map<std::string, std::string> namesByKey;
  std::map<model::SourceId, Oracle> oracles;
};

/// The statements of one function.
class Code {
public:
  enum class Locals {
    /// The body of an entry or a test: its variables outlive the call under test.
    Last,
    Vanish,
  };

  Code(GeneratedFiles &files, model::SourceId source, Locals locals = Locals::Last);

  GeneratedFiles &files;
  const model::SourceId source;
  /// The element types of the arrays whose spare room is being filled.
  std::set<model::TypeId> beingPadded;
  /// For an exported test that passes, where no buffer's exact size matters: arguments are literals
  /// wherever they can be.
  bool prefersLiterals = false;

  bool exporting() const { return files.exporting(); }
  bool isCxx() const { return files.isCxx(source); }
  const model::Program &program() const { return files.program; }
  const model::ShapeTable &shapes() const { return files.plan.table.shapes; }
  const model::Type &type(model::TypeId id) const { return files.program.types[id]; }
  const model::Function &function(model::FunctionId id) const {
    return files.program.functions[id];
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    addLine(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// `head {`, what `body` writes, `}`.
  void block(const std::string &head, const std::function<void()> &body);
  /// In an export, "MACRO(arguments);" for one of rbt_test.h's expectations.
  template <class... Arguments>
  void expect(std::string_view macro, fmt::format_string<Arguments...> format,
              Arguments &&...arguments) {
    line("{}{}({});", files.needsLongNames() ? "RBT_" : "", macro,
         fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// In a harness, what `body` writes runs only for a test that is to be shown.
  void whenDescribing(const std::function<void()> &body);
  /// Only an export has comments. Any text is safe.
  void comment(std::string_view text);

  /// A name for a new variable, as near to `hint` as can be.
  std::string fresh(std::string_view hint);
  /// Whether a variable that is defined now outlives the call under test.
  bool localsLast() const { return locals == Locals::Last && depth == 1; }

  /// "T name". Void stands for bytes. Throws Unsupported for a type that code cannot name.
  std::string declare(model::TypeId type, const std::string &name = "") const;
  /// "T *name"
  std::string declarePointer(model::TypeId target, const std::string &name = "") const;
  /// "(T)value"
  std::string cast(model::TypeId to, const std::string &value) const;
  /// The variable as an rvalue, where its type makes that matter.
  std::string moved(model::TypeId of, const std::string &variable);
  std::string asRvalue(const std::string &variable);
  std::string addressOf(const std::string &object) const;
  std::string_view null() const;

  /// Runs what `body` writes in another file, whose statics and types it then sees.
  void inSource(model::SourceId other, std::string_view hint,
                const std::function<void(Code &)> &body);
  /// The same for a body that gives a pointer. The result is an expression of type void *.
  std::string pointerFromSource(model::SourceId other, std::string_view hint,
                                const std::function<std::string(Code &)> &body);
  /// The same for a body that is given `pointer`, as a void *. It may give no pointer, and neither
  /// does this then.
  using PointerUser = std::function<std::string(Code &, const std::string &pointer)>;
  std::string withPointerInSource(model::SourceId other, std::string_view hint,
                                  const std::string &pointer, const PointerUser &body);

  /// Calls a function of this file that takes `object`'s address, or nothing when `object` is
  /// empty. `body` writes it, the first time that the file needs `name`. It may recurse.
  void callHelper(const std::string &name, model::TypeId type, const std::string &object,
                  const std::function<void(Code &, const std::string &object)> &body);

  /// The same for a function that makes an object. `body` gives the pointer to it, and the result
  /// is a variable with that pointer.
  std::string callMaker(const std::string &name, model::TypeId type, std::string_view hint,
                        const std::function<std::string(Code &)> &body);

  /// The lines so far, indented for a function's body.
  const std::string &text() const { return lines; }

private:
  void addLine(const std::string &text);
  std::string inPlace(model::SourceId other, const std::string &pointer, const PointerUser &body);
  void defineHelper(const std::string &head, const std::function<void(Code &)> &body);

  Locals locals;
  std::string lines;
  unsigned depth = 1;
  std::set<std::string> names;
};

/// "(*pointer)"
std::string dereferenced(const std::string &pointer);
/// "object.member", or "pointer->member" for what `dereferenced` gave.
std::string memberOf(const std::string &object, const std::string &member);

/// Adds a function to the file, the first time that the file needs `name`. `write` writes the
/// body, and gives all that comes before its opening brace.
void defineOnce(GeneratedFiles &files, model::SourceId source, const std::string &name,
                const std::function<std::string(Code &)> &write);

/// The variables of one call. Each is an lvalue.

struct CallSite {
  /// Empty unless it is a method, or a constructor that has run.
  std::string object;
  /// One for each parameter.
  std::vector<std::string> arguments;
  /// Empty for void, and before the call.
  std::string result;
};

} // namespace rbt::emit
