#include "Acsl.h"

#include "Claims.h"
#include "Parser.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::spec::acsl {
namespace {

/// What contracts take from a verifier's C library, and the builtins that ACSL itself can define.
/// A leading `$` stands for a backslash, and `\valid_guard` is a `\valid_read` that claims nothing.
constexpr const char *prelude = R"(
  predicate valid_read_string(char *s) = \valid_read(s) && (*s == 0 || valid_read_string(s + 1));
  predicate valid_string(char *s) = \valid(s) && (*s == 0 || valid_string(s + 1));
  logic integer strlen(char *s) = \valid_guard(s) && *s != 0 ? 1 + strlen(s + 1) : 0;
  logic integer strcmp(char *s, char *t) = \valid_guard(s) && \valid_guard(t) && *s == *t && *s != 0
    ? strcmp(s + 1, t + 1) : (unsigned char)*s - (unsigned char)*t;
  logic integer strncmp(char *s, char *t, integer n) = n <= 0 ? 0
    : *s == *t && *s != 0 ? strncmp(s + 1, t + 1, n - 1) : (unsigned char)*s - (unsigned char)*t;
  predicate strchr(char *s, integer c) =
    \valid_guard(s) && (*s == (char)c || (*s != 0 && strchr(s + 1, c)));
  predicate valid_read_nstring(char *s, integer n) =
    n <= 0 || (\valid_read(s) && (*s == 0 || valid_read_nstring(s + 1, n - 1)));
  predicate valid_string_or_null(char *s) = s == \null || valid_string(s);
  predicate valid_or_empty(void *s, integer n) = \valid((char *)s + (0 .. n - 1));
  predicate valid_read_or_empty(void *s, integer n) = \valid_read((char *)s + (0 .. n - 1));
  predicate memchr(char *s, integer c, integer n) = \exists integer i; 0 <= i < n && s[i] == (char)c;
  predicate memset(char *s, integer c, integer n) = \forall integer i; 0 <= i < n ==> s[i] == (char)c;
  logic integer memcmp{K, L}(char *s, char *t, integer n) = n <= 0 ? 0
    : \at(*s, K) == \at(*t, L) ? memcmp{K, L}(s + 1, t + 1, n - 1)
    : (unsigned char)\at(*s, K) - (unsigned char)\at(*t, L);
  logic integer $offset(void *p) = (char *)p - \base_addr(p);
  logic real $pi = 3.141592653589793;
  logic real $e = 2.718281828459045;
  logic real $exp(real x) = \pow(\e, x);
  predicate $is_NaN(real x) = x != x;
  predicate $is_finite(real x) = x - x == 0;
  predicate $is_infinite(real x) = x == x && x - x != 0;
  logic integer $ceil(real x) = -\floor(-x);
  logic real $sqrt(real x) = \pow(x, 0.5);
)";

Contents parsePrelude() {
  Contents contents =
      parse({.text = prelude, .expanded = prelude}, [](const std::string &) { return false; });
  for (Definition &definition : contents.definitions)
    std::ranges::replace(definition.name, '$', '\\');
  return contents;
}

/// The annotation's line that a diagnostic is in, with blanks for what precedes the annotation.
std::string sourceLine(const model::Program &program, const model::Place &place) {
  for (const model::Annotation &annotation : program.annotations) {
    model::Place start = annotation.place;
    for (const llvm::StringRef line : llvm::split(annotation.expanded, '\n')) {
      if (start.file == place.file && start.line == place.line && start.column <= place.column)
        return std::string(start.column ? start.column - 1 : 0, ' ') + line.str();
      ++start.line;
      start.column = 1;
    }
  }
  return "";
}

[[noreturn]] void report(const model::Program &program,
                         const std::vector<model::Diagnostic> &mistakes) {
  constexpr std::size_t mostShown = 50;
  std::vector<model::Diagnostic> distinct;
  for (const model::Diagnostic &mistake : mistakes)
    if (distinct.size() < mostShown &&
        std::ranges::count(distinct, mistake.place, &model::Diagnostic::place) == 0)
      distinct.emplace_back(mistake).sourceLine = sourceLine(program, mistake.place);
  throw model::InputError(std::move(distinct));
}

void noteUnchecked(const std::deque<ParsedAnnotation> &parsed, Process &process) {
  for (const ParsedAnnotation &each : parsed)
    for (const model::Place &place : each.contents.invariants)
      process.notes.push_back("not checked: the invariant at " + toString(place));
}

} // namespace

void addContracts(const model::Program &program, Specification &specification) {
  Lowering lowering(program, specification);
  const IsTypeName isTypeName = [&](const std::string &name) {
    return lowering.types.isTypeName(name);
  };
  std::deque<ParsedAnnotation> parsed;
  std::map<model::FunctionId, std::vector<const ParsedAnnotation *>> contracts;
  std::vector<model::Diagnostic> mistakes;
  for (const model::Annotation &annotation : program.annotations) {
    if (annotation.inBody)
      continue;
    const ParsedAnnotation &each =
        parsed.emplace_back(ParsedAnnotation{&annotation, parse(annotation, isTypeName)});
    lowering.declare(each.contents, annotation.source);
    mistakes.insert(mistakes.end(), each.contents.mistakes.begin(), each.contents.mistakes.end());
    if (each.contents.behaviours.empty())
      continue;
    if (!annotation.function)
      specification.warnings.push_back({model::Severity::Warning, each.contents.behaviours[0].place,
                                        "this contract precedes no function, so it is not checked",
                                        "", "stray-contract"});
    else if (!specification.processOf(*annotation.function))
      contracts[*annotation.function].push_back(&each);
  }
  if (!mistakes.empty())
    report(program, mistakes);
  const Contents library = parsePrelude();
  lowering.declare(library, librarySource);
  for (const auto &[function, annotations] : contracts) {
    Process process = lowerContract(program, specification, lowering, annotations, mistakes);
    noteUnchecked(parsed, process);
    if (specification.findProcess(process.name))
      process.name += "@" + toString(process.place);
    specification.processes.push_back(std::move(process));
  }
  for (const model::Annotation &annotation : program.annotations)
    if (annotation.inBody)
      lowerClaims(program, specification, lowering, {&annotation, parse(annotation, isTypeName)});
  if (!mistakes.empty())
    report(program, mistakes);
}

} // namespace rbt::spec::acsl
