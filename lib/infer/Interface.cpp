#include "rbt/infer/Interface.h"

#include "Memo.h"
#include "rbt/infer/Interrupts.h"
#include "rbt/infer/Names.h"
#include "rbt/model/Glob.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::infer {
namespace {

using model::Rank;
using model::Visibility;

std::string fileNameOf(const std::string &path) { return llvm::sys::path::filename(path).str(); }

bool isExternalAndPublic(const Facts &facts, const model::Function &function) {
  return function.isExternal && function.isPublic && function.name != "main" &&
         (!function.owner || facts.type(*function.owner).isPublic);
}

bool needsSymbol(const model::Function &function) {
  return !function.isInline && !function.isInstantiation && function.isExternal;
}

/// What one header's functions show of it.
struct HeaderUse {
  unsigned declared = 0;
  unsigned marked = 0;
  unsigned hidden = 0;
  /// By another file of the library.
  unsigned called = 0;
};

class InterfaceFinder {
public:
  explicit InterfaceFinder(const Facts &facts) : facts(facts), program(facts.program) {}

  Interface find() {
    if (!program.settings.apiGlobs.empty())
      return asNamed();
    findMarkers();
    countUses();
    classifyHeaders();
    constexpr unsigned fewestOfLibrary = 10;
    for (const auto &[header, use] : headers)
      if (use.declared >= fewestOfLibrary)
        found.largeHeaders.insert(header);
    findAmalgamations();
    if (!found.isLibrary)
      return std::move(found);
    findHiddenClasses();
    for (model::FunctionId id = 0; id < program.functions.size(); ++id)
      if (!facts.function(id).inSystemHeader)
        classify(id);
    return std::move(found);
  }

private:
  Interface asNamed() {
    found.isLibrary = true;
    std::set<std::string> unused(program.settings.apiGlobs.begin(),
                                 program.settings.apiGlobs.end());
    for (const auto &[id, function] : llvm::enumerate(program.functions)) {
      if (function.inSystemHeader)
        continue;
      bool isNamed = false;
      for (const std::string &glob : program.settings.apiGlobs)
        if (model::matchesGlob(glob, function.name) ||
            llvm::any_of(function.headers, [&](const std::string &header) {
              return model::matchesPath(glob, header);
            })) {
          isNamed = true;
          unused.erase(glob);
        }
      if (isNamed)
        offer(id);
      else
        found.internal[id] = because(Rank::Contract, function.place, "--api does not name it");
    }
    if (!unused.empty())
      throw model::InputError(fmt::format(
          "--api {} matches no function, and no header that declares one", *unused.begin()));
    return std::move(found);
  }

  void offer(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    found.publicHeaders.insert(function.headers.begin(), function.headers.end());
    if (!function.isExternal && function.isInline && !function.owner && !function.headers.empty())
      found.offeredInlines.insert(id);
  }

  /// A macro that stands before many declarations says that they are exported. One that says what a
  /// function returns, or that it is deprecated, stands before few.
  void findMarkers() {
    constexpr unsigned fewest = 3;
    std::map<std::string, unsigned> declared;
    std::map<std::pair<std::string, std::string>, unsigned> uses;
    for (const model::Function &function : program.functions)
      for (const std::string &header : needsSymbol(function) ? function.headers : noHeaders) {
        ++declared[header];
        ++uses[{function.marker, header}];
      }
    for (const auto &[use, count] : uses)
      if (!use.first.empty() && count >= fewest && 2 * count > declared[use.second] &&
          !suggests(use.first, Meaning::Private))
        markers.insert(use.first);
  }

  bool isMarked(const model::Function &function) const {
    return function.visibility == Visibility::Exported || markers.contains(function.marker);
  }

  bool isInProgram(const model::Function &function) const {
    return program.sources[function.source].definesMain;
  }

  void countUses() {
    for (const auto &[id, function] : llvm::enumerate(program.functions)) {
      if (!needsSymbol(function) || !hasBody(function) || !function.isPublic)
        continue;
      const auto isElsewhere = [&, &own = function](model::FunctionId caller) {
        return facts.function(caller).source != own.source && !isInProgram(facts.function(caller));
      };
      for (const std::string &header : function.headers) {
        HeaderUse &use = headers[header];
        ++use.declared;
        use.marked += isMarked(function);
        use.hidden += function.visibility == Visibility::Hidden;
        use.called += llvm::any_of(facts.memo().callers[id], isElsewhere);
        hasMarks |= isMarked(function);
      }
    }
    for (const model::Function &function : program.functions)
      for (const std::string &header : function.headers)
        headers.try_emplace(header);
  }

  void findAmalgamations() {
    constexpr unsigned fewest = 100;
    std::map<model::SourceId, unsigned> statics, externals;
    for (const model::Function &function : program.functions)
      if (hasBody(function) && !function.inSystemHeader && function.headers.empty())
        ++(function.isExternal ? externals : statics)[function.source];
    for (const auto &[source, count] : externals)
      if (count >= fewest && statics[source] >= count)
        found.largeSources.insert(source);
  }

  bool isIncludedByProgram(const std::string &header) const {
    return llvm::any_of(program.sources, [&](const model::SourceFile &source) {
      const auto included = program.inclusions.find(source.path);
      return source.definesMain && included != program.inclusions.end() &&
             included->second.contains(header);
    });
  }

  /// A folder for headers alone. The whole project may lie below one of the same name.
  bool liesApart(const std::string &header) const {
    for (llvm::StringRef folder = llvm::sys::path::parent_path(header); folder.size() > 1;
         folder = llvm::sys::path::parent_path(folder)) {
      if (llvm::any_of(program.sources, [&](const model::SourceFile &source) {
            return source.instrumented && source.path.starts_with((folder + "/").str());
          }))
        return false;
      if (suggests(llvm::sys::path::filename(folder), Meaning::PublicFolder))
        return true;
    }
    return false;
  }

  static bool isNamedPrivate(const std::string &header) {
    return suggests(llvm::sys::path::stem(header), Meaning::Private) ||
           suggests(llvm::sys::path::filename(llvm::sys::path::parent_path(header)),
                    Meaning::Private);
  }

  bool isShownPublic(const std::string &header) const {
    return !isNamedPrivate(header) &&
           (liesApart(header) || program.includedByOthers.contains(fileNameOf(header)));
  }

  std::optional<model::Evidence> whyPrivate(const std::string &header, bool isAnyShown) const {
    const HeaderUse &use = headers.at(header);
    const auto evidence = [&](Rank rank, std::string_view clause) {
      return because(rank, {header}, "{} {}", fileNameOf(header), clause);
    };
    if (use.declared > 0 && use.hidden == use.declared)
      return evidence(Rank::Code, "declares only hidden functions");
    if (hasMarks && use.marked == 0 && use.declared > 0 && !liesApart(header))
      return evidence(Rank::Code, "marks nothing for export, as other headers do");
    if (isShownPublic(header) || isIncludedByProgram(header))
      return std::nullopt;
    if (isAnyShown && 4 * use.called >= 3 * use.declared)
      return evidence(Rank::Code, "serves the library's own files, and no other file includes it");
    if (isNamedPrivate(header))
      return evidence(Rank::Name, "is named as a private header");
    return std::nullopt;
  }

  void classifyHeaders() {
    const bool isAnyShown = llvm::any_of(headers, [&](const auto &header) {
      return header.second.declared > 0 && isShownPublic(header.first);
    });
    llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> open;
    for (const auto &[header, use] : headers)
      if (auto evidence = whyPrivate(header, isAnyShown))
        privateHeaders[header] = std::move(*evidence);
      else
        open.insert(header);
    // A user gets what a public header includes, unless that only helps it to be compiled.
    for (std::size_t i = 0; i < open.size(); ++i)
      if (const auto included = program.inclusions.find(open[i]);
          included != program.inclusions.end())
        for (const std::string &header : included->second)
          if (!isNamedPrivate(header) &&
              (!hasMarks || !privateHeaders.contains(header) || headers.at(header).marked > 0)) {
            open.insert(header);
            privateHeaders.erase(header);
          }
    found.publicHeaders.insert(open.begin(), open.end());
    const auto instrumented =
        std::ranges::count(program.sources, true, &model::SourceFile::instrumented);
    const bool offersAny = llvm::any_of(open, [&](const auto &header) {
      return headers.contains(header) && headers[header].declared;
    });
    found.isLibrary =
        offersAny && (hasMarks || (instrumented > 1 && (isAnyShown || !privateHeaders.empty())));
  }

  /// The name of the class that a parameter, a result or a member is or leads to.
  const std::string &classBehind(model::TypeId id) const {
    while (facts.type(id).kind == model::TypeKind::Pointer || isReference(facts.type(id)) ||
           facts.type(id).kind == model::TypeKind::Array)
      id = facts.type(id).target;
    return facts.type(id).name;
  }

  /// A class that others hold privately, and that nothing public takes, gives or derives from.
  void findHiddenClasses() {
    std::set<std::string> shown;
    for (const model::Type &type : program.types)
      for (const model::Member &member : type.members)
        if (const std::string &held = classBehind(member.type); held != type.name)
          (member.access == model::Access::Public && type.isPublic ? shown : hiddenClasses)
              .insert(held);
    for (const model::Function &function : program.functions) {
      if (function.inSystemHeader || !function.isPublic || function.headers.empty())
        continue;
      const std::string owner = function.owner ? facts.type(*function.owner).name : "";
      std::vector<model::TypeId> types{function.result};
      for (const model::Parameter &parameter : function.parameters)
        types.push_back(parameter.type);
      for (const model::TypeId type : types)
        if (classBehind(type) != owner && !hiddenClasses.contains(owner))
          shown.insert(classBehind(type));
    }
    for (const model::Type &type : program.types)
      if (!hiddenClasses.contains(type.name))
        for (const model::TypeId base : type.bases)
          shown.insert(facts.type(base).name);
    std::erase_if(hiddenClasses, [&](const std::string &name) { return shown.contains(name); });
  }

  /// Its users would call methods that the library does not.
  bool isPartOfOthers(const model::Type &owner) const {
    if (!hiddenClasses.contains(owner.name))
      return false;
    const auto isUsedOutside = [&](model::FunctionId method) {
      return llvm::any_of(facts.memo().callers[method], [&](model::FunctionId caller) {
        const std::optional<model::TypeId> other = facts.function(caller).owner;
        return !other || facts.type(*other).name != owner.name;
      });
    };
    unsigned offered = 0, used = 0;
    for (const model::FunctionId method : owner.methods)
      if (const model::Function &function = facts.function(method);
          function.isPublic && hasBody(function) && function.kind == model::FunctionKind::Method) {
        ++offered;
        used += isUsedOutside(method);
      }
    return 2 * used > offered;
  }

  std::optional<model::Evidence> whyNotOffered(model::FunctionId id) const {
    const model::Function &function = facts.function(id);
    if (function.visibility == Visibility::Hidden)
      return because(Rank::Code, function.place, "its visibility is hidden");
    if (function.headers.empty())
      return isMarked(function) || isInProgram(function) ||
                     (program.sources[function.source].isBareMetal && isInterruptHandler(facts, id))
                 ? std::nullopt
                 : std::optional(because(Rank::Code, function.place, "no header declares it"));
    if (llvm::all_of(function.headers,
                     [&](const std::string &header) { return privateHeaders.contains(header); }))
      return privateHeaders.at(function.headers.front());
    const bool isOnlyForUsers = function.kind == model::FunctionKind::Method && function.isPublic &&
                                !function.isVirtual && facts.memo().callers[id].empty();
    if (function.owner && !isOnlyForUsers && isPartOfOthers(facts.type(*function.owner)))
      return because(Rank::Code, function.place,
                     "other classes hold a {} privately, and no public function takes or gives one",
                     facts.type(*function.owner).name);
    const llvm::StringRef scope = llvm::StringRef(function.name).rsplit("::").first;
    if (scope != function.name && llvm::any_of(llvm::split(scope, "::"), [](llvm::StringRef name) {
          return isWordFor(name, Meaning::Private);
        }))
      return because(Rank::Name, function.place, "its namespace is named as a private one");
    return std::nullopt;
  }

  void classify(model::FunctionId id) {
    const model::Function &function = facts.function(id);
    if (auto evidence = whyNotOffered(id))
      found.internal[id] = std::move(*evidence);
    else if (!function.isExternal && function.isInline && !function.owner &&
             !function.headers.empty())
      found.offeredInlines.insert(id);
  }

  const Facts &facts;
  const model::Program &program;
  const std::vector<std::string> noHeaders;
  std::set<std::string> markers;
  std::map<std::string, HeaderUse> headers;
  std::map<std::string, model::Evidence> privateHeaders;
  std::set<std::string> hiddenClasses;
  bool hasMarks = false;
  Interface found;
};

} // namespace

const Interface &interfaceOf(const Facts &facts) {
  std::optional<Interface> &known = facts.memo().interface;
  if (!known)
    known = InterfaceFinder(facts).find();
  return *known;
}

bool isFirmwareCallback(const Facts &facts, const model::Function &function) {
  return function.isHandedOn && facts.program.sources[function.source].isBareMetal;
}

bool isCallable(const Facts &facts, model::FunctionId function) {
  return isExternalAndPublic(facts, facts.function(function)) ||
         interfaceOf(facts).offeredInlines.contains(function) ||
         isFirmwareCallback(facts, facts.function(function));
}

std::optional<model::Evidence> whyInternal(const Facts &facts, model::FunctionId function) {
  if (const model::Function &described = facts.function(function);
      isFirmwareCallback(facts, described))
    return because(Rank::Code, described.place, "it is static, and is called through a pointer");
  const Interface &interface = interfaceOf(facts);
  const auto found = interface.internal.find(function);
  return found == interface.internal.end() ? std::nullopt : std::optional(found->second);
}

bool isOfLibrary(const Facts &facts, model::FunctionId function) {
  const Interface &interface = interfaceOf(facts);
  return interface.isLibrary || interface.largeSources.contains(facts.function(function).source) ||
         llvm::any_of(facts.function(function).headers, [&](const std::string &header) {
           return interface.largeHeaders.contains(header);
         });
}

std::string publicHeaderOf(const Facts &facts, model::FunctionId function) {
  for (const std::string &header : facts.function(function).headers)
    if (interfaceOf(facts).publicHeaders.contains(header))
      return header;
  return "";
}

} // namespace rbt::infer
