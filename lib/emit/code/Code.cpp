
#include "Code.h"
#include "Refusable.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace rbt::emit {
namespace {

/// Keywords that a member's or a contract's name could be, and the C library's likelier macros.
constexpr std::array reservedWords{
    "and",    "auto",     "bool",   "break",  "case",   "char",     "class",    "const",  "default",
    "delete", "do",       "double", "else",   "enum",   "errno",    "false",    "float",  "for",
    "if",     "int",      "linux",  "long",   "new",    "not",      "operator", "or",     "private",
    "public", "register", "return", "short",  "signed", "static",   "std",      "stderr", "stdin",
    "stdout", "struct",   "switch", "this",   "true",   "template", "union",    "unix",   "void",
    "while",  "xor",      "size_t", "testing"};

std::string numbered(const std::string &stem,
                     const std::function<bool(const std::string &)> &claim) {
  std::string name = stem;
  for (unsigned number = 2; !claim(name); ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

} // namespace

GeneratedFiles::GeneratedFiles(const model::Program &program, const Plan &plan,
                               model::ProbeTable *probes)
    : program(program), plan(plan), probes(probes), files(program.sources.size()),
      taken(reservedWords.begin(), reservedWords.end()) {
  std::map<std::string, std::string> symbols;
  for (const model::Function &function : program.functions) {
    if (!function.owner && !function.name.starts_with("std::"))
      taken.insert({function.name, function.spelling});
    if (symbols.try_emplace(function.name, function.symbol).first->second != function.symbol)
      overloaded.insert(function.name);
  }
  for (const model::Global &global : program.globals)
    taken.insert(global.name);
  for (const model::Type &type : program.types) {
    taken.insert(type.alias);
    if (type.kind != model::TypeKind::Standard && type.spelling == type.name)
      taken.insert(type.name);
  }
  for (const auto &[name, type] : program.typedefs)
    taken.insert(name);
  for (const auto &[name, constant] : program.constants)
    taken.insert(name);
}

bool GeneratedFiles::isCxx(model::SourceId source) const {
  return program.sources[standAlone ? standAlone->source : source].language == model::Language::Cxx;
}

GeneratedFiles::File &GeneratedFiles::fileOf(model::SourceId source) {
  if (!standAlone)
    return files[source];
  standAlone->visited.insert(source);
  return files[standAlone->source];
}

void GeneratedFiles::add(model::SourceId source, std::string_view text) {
  fileOf(source).text += text;
}

bool GeneratedFiles::isFirst(model::SourceId source, const std::string &key) {
  return fileOf(source).keys.insert(key).second;
}

void GeneratedFiles::include(model::SourceId source, const std::string &header) {
  if (standAlone)
    throw Unsupported("it needs the checks of contracts");
  if (isFirst(source, header))
    files[source].includes += "#include " + header + "\n";
}

bool GeneratedFiles::needsLongNames() const {
  constexpr std::array shortNames{"EXPECT_TRUE",     "EXPECT_FALSE",     "EXPECT_EQ",
                                  "EXPECT_FLOAT_EQ", "EXPECT_DOUBLE_EQ", "EXPECT_STREQ",
                                  "ASSERT_TRUE",     "ASSERT_EQ"};
  return llvm::any_of(shortNames, [&](const char *name) { return isTaken(name); });
}

std::string GeneratedFiles::freshName(std::string_view hint) {
  return numbered("rbt_shared_" + model::identifierFrom(hint),
                  [&](const std::string &name) { return taken.insert(name).second; });
}

const std::string &GeneratedFiles::nameFor(const std::string &key, std::string_view hint) {
  const auto [entry, isNew] = namesByKey.try_emplace(key);
  if (isNew)
    entry->second = freshName(hint);
  return entry->second;
}

Oracle &GeneratedFiles::oracle(model::SourceId source) {
  return oracles.try_emplace(source, probes).first->second;
}

std::string_view GeneratedFiles::cLinkage(model::SourceId source) const {
  return isCxx(source) ? "extern \"C\" " : "";
}

std::string GeneratedFiles::text(model::SourceId source) const {
  std::string text = files[source].includes + files[source].text;
  // With the runtime's folder on the include path, its headers could hide the user's.
  constexpr std::string_view directive = "#include \"";
  for (std::size_t at = 0;
       exporting() && (at = text.find("#include \"rbt_", at)) != std::string::npos;)
    text.insert(at += directive.size(), "rbt/");
  return text;
}

Code::Code(GeneratedFiles &files, model::SourceId source, Locals locals)
    : files(files), source(source), locals(locals) {}

void Code::addLine(const std::string &text) {
  constexpr unsigned continuationDepth = 2;
  unsigned level = depth;
  for (const llvm::StringRef part : llvm::split(text, '\n')) {
    lines += (part.empty() ? "" : std::string(std::size_t{2} * level, ' ')) + part.str() + '\n';
    level = depth + continuationDepth;
  }
}

void Code::block(const std::string &head, const std::function<void()> &body) {
  addLine(head.empty() ? "{" : head + " {");
  ++depth;
  body();
  --depth;
  addLine("}");
}

void Code::whenDescribing(const std::function<void()> &body) {
  if (!exporting())
    block("if (rbt_mode & RBT_DESCRIBE)", body);
}

void Code::comment(std::string_view text) {
  if (exporting())
    addLine(model::commentOf(text));
}

std::string Code::fresh(std::string_view hint) {
  return numbered(
      (exporting() ? "" : "rbt_my_") + model::identifierFrom(hint),
      [&](const std::string &name) { return !files.isTaken(name) && names.insert(name).second; });
}

std::string Code::declare(model::TypeId id, const std::string &name) const {
  const model::Type &declared = type(id);
  if (declared.kind == model::TypeKind::Void)
    return llvm::StringRef("unsigned char " + name).rtrim().str();
  if (declared.spelling.empty())
    throw Unsupported("it needs a value of a type that has no name; name the type with a typedef");
  return llvm::StringRef(model::declare(declared, name)).rtrim().str();
}

std::string Code::declarePointer(model::TypeId target, const std::string &name) const {
  const model::Type &pointee = type(target);
  const bool hasSuffix =
      pointee.spelling.size() > pointee.nameOffset && pointee.spelling[pointee.nameOffset] != ')';
  return declare(target, hasSuffix ? "(*" + name + ")" : "*" + name);
}

std::string Code::cast(model::TypeId to, const std::string &value) const {
  return fmt::format("({}){}", declare(to), value);
}

std::string Code::moved(model::TypeId of, const std::string &variable) {
  if (!isCxx() || isPlainData(type(of)))
    return variable;
  return asRvalue(variable);
}

std::string Code::asRvalue(const std::string &variable) { return "rbt_move(" + variable + ")"; }

std::string_view Code::null() const {
  return isCxx() ? "nullptr" : files.standAlone && !files.standAlone->unit ? "NULL" : "0";
}

std::string Code::withPointerInSource(model::SourceId other, std::string_view hint,
                                      const std::string &pointer, const PointerUser &body) {
  if (other == source)
    return body(*this, pointer);
  if (files.standAlone)
    return inPlace(other, pointer, body);
  const std::string name = files.freshName(hint);
  Code inner(files, other, Locals::Vanish);
  const std::string given = pointer.empty() ? "" : inner.fresh("given");
  const std::string result = body(inner, given);
  if (!result.empty())
    inner.line("return (void *){};", result);
  const std::string head = fmt::format("void {}{}({})", result.empty() ? "" : "*", name,
                                       given.empty() ? "void" : "void *" + given);
  files.add(other, fmt::format("\n{}{} {{\n{}}}\n", files.cLinkage(other), head, inner.text()));
  files.add(source, fmt::format("\n{}{};\n", files.cLinkage(source), head));
  std::string call = fmt::format("{}({}{})", name, pointer.empty() ? "" : "(void *)", pointer);
  if (!result.empty())
    return call;
  line("{};", call);
  return "";
}

/// What the body writes depends on which file it takes itself to be in.
std::string Code::inPlace(model::SourceId other, const std::string &pointer,
                          const PointerUser &body) {
  files.standAlone->visited.insert(other);
  Code inner(files, other, locals);
  inner.depth = depth;
  inner.prefersLiterals = prefersLiterals;
  inner.names = std::move(names);
  std::string result = body(inner, pointer);
  names = std::move(inner.names);
  lines += inner.lines;
  return result;
}

void Code::inSource(model::SourceId other, std::string_view hint,
                    const std::function<void(Code &)> &body) {
  withPointerInSource(other, hint, "", [&](Code &there, const std::string &) {
    body(there);
    return std::string();
  });
}

std::string Code::pointerFromSource(model::SourceId other, std::string_view hint,
                                    const std::function<std::string(Code &)> &body) {
  return withPointerInSource(other, hint, "",
                             [&](Code &there, const std::string &) { return body(there); });
}

void Code::defineHelper(const std::string &head, const std::function<void(Code &)> &body) {
  if (!files.isFirst(source, head))
    return;
  const std::uint64_t key = llvm::xxh3_64bits(head);
  // A history can do without one of its calls. Whatever needs another refused helper is refused
  // too.
  if (!exporting() && !head.starts_with("void rbt_call_"))
    files.add(source, fmt::format("#ifdef {0}\n__attribute__((unavailable({0})))\n#endif\n",
                                  refusalMacro(key)));
  files.add(source, fmt::format("static RBT_GENERATED {};\n", head));
  Code inner(files, source, Locals::Vanish);
  try {
    body(inner);
  } catch (const Unsupported &) {
    inner.lines = "  rbt_abandon();\n";
  }
  if (!exporting())
    inner.lines =
        fmt::format("#ifdef {}\n  rbt_abandon();\n#else\n#line 1 \"{}{}\"\n{}#endif\n#line 1 {}\n",
                    refusalMacro(key), unitFilePrefix, key, inner.lines, currentFileMacro);
  files.add(source, fmt::format("static {} {{\n{}}}\n", head, inner.text()));
}

void Code::callHelper(const std::string &name, model::TypeId objectType, const std::string &object,
                      const std::function<void(Code &, const std::string &)> &body) {
  defineHelper(fmt::format("void {}({})", name,
                           object.empty() ? "void" : declarePointer(objectType, "rbt_self")),
               [&](Code &inner) { body(inner, object.empty() ? "" : "(*rbt_self)"); });
  line("{}({});", name, object.empty() ? "" : addressOf(object));
}

std::string Code::callMaker(const std::string &name, model::TypeId made, std::string_view hint,
                            const std::function<std::string(Code &)> &body) {
  defineHelper(declarePointer(made, name + "(void)"),
               [&](Code &inner) { inner.line("return {};", body(inner)); });
  std::string pointer = fresh(hint);
  line("{} = {}();", declarePointer(made, pointer), name);
  return pointer;
}

std::string Code::addressOf(const std::string &object) const {
  if (object.starts_with("(*") && object.find(')') == object.size() - 1)
    return object.substr(2, object.size() - 3);
  return "&" + object;
}

std::string dereferenced(const std::string &pointer) { return "(*" + pointer + ")"; }

std::string memberOf(const std::string &object, const std::string &member) {
  if (object.starts_with("(*") && object.find_first_of("*)", 2) == object.size() - 1)
    return object.substr(2, object.size() - 3) + "->" + member;
  return object + "." + member;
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

} // namespace rbt::emit
