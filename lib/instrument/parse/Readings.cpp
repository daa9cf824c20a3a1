#include "parse/Readings.h"

#include "hardware/ForeignSyntax.h"
#include "parse/OwnMacros.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::instrument {
namespace {

/// Whether the user's text mentions a macro on which the two disagree.
bool tellsApart(const model::SourceFile &source, const Expansion &expansion,
                const MacroChanges &one, const MacroChanges &other) {
  MacroChanges disputed;
  std::ranges::set_symmetric_difference(one, other, std::inserter(disputed, disputed.end()));
  const auto mentions = [&](llvm::StringRef text) {
    return !macrosMentioned(text, disputed).empty();
  };
  return llvm::any_of(source.flags, mentions) ||
         llvm::any_of(expansion.files, [&](const UserFile &file) { return mentions(file.text); });
}

/// What the user defines or undefines is the same for every compiler.
MacroChanges notSetByFlags(MacroChanges macros, const model::SourceFile &source) {
  for (llvm::StringRef flag : source.flags)
    if (flag.consume_front("-D") || flag.consume_front("-U"))
      macros.erase(flag.take_front(flag.find_first_of("=(")).str());
  return macros;
}

/// The folders of system headers that the flags name, but for those of the language's libraries.
std::vector<std::string> libraryFolders(const model::SourceFile &source) {
  std::vector<std::string> folders;
  for (llvm::StringRef flag : source.flags)
    if ((flag.consume_front("-isystem") || flag.consume_front("-idirafter")) &&
        llvm::none_of(std::array{"/stdio.h", "/stddef.h", "/cstddef", "/bits"},
                      [&](const char *mark) { return llvm::sys::fs::exists(flag + mark); }))
      folders.push_back(flag.str() + "/");
  return folders;
}

bool asksAfterSanitizer(const UserFile &file) {
  const llvm::StringRef text = file.text;
  return text.contains("__SANITIZE_ADDRESS__") || text.contains("address_sanitizer");
}

/// Clang's parser ignores it, and its code generator then refuses the instructions that it allows.
void refuseTargetPragma(const Expansion &own, const Expansion &clangs) {
  const auto count = [](llvm::StringRef text) { return text.count("#pragma GCC target"); };
  if (count(own.text) > count(clangs.text))
    throw model::InputError("#pragma GCC target");
}

} // namespace

Readings::Readings(const model::SourceFile &source, const Build &build,
                   const std::vector<std::string> &macroNames)
    : build(build), macros(notSetByFlags(build.predefined->macros, source)),
      own(expand(source, macroNames, macros, build.targetHeaders)) {
  const auto isNew = [&](const Expansion &expansion) {
    return expansion.text != own.text || expansion.errors.empty() != own.errors.empty();
  };
  if (!own.changedMacros.empty())
    if (Expansion expansion = expand(source, macroNames, {}); isNew(expansion))
      clangs = std::move(expansion);
  for (const MacroChanges &predefined : build.predefined->possible)
    if (const MacroChanges other = notSetByFlags(predefined, source);
        tellsApart(source, own, macros, other))
      if (Expansion expansion = expand(source, {}, other);
          isNew(expansion) && (possible.empty() || expansion.text != possible.back().text))
        possible.push_back(std::move(expansion));
  if (const std::vector<std::string> folders = libraryFolders(source);
      !folders.empty() && !macros.empty())
    if (Expansion expansion = expand(source, {}, macros, folders);
        !differencesOf(own, expansion).empty())
      throughLibraries = std::move(expansion);
  if (llvm::any_of(own.files, asksAfterSanitizer)) {
    model::SourceFile checked = source;
    llvm::append_values(checked.flags, "-fsanitize=address", "-D__SANITIZE_ADDRESS__");
    if (Expansion expansion = expand(checked, {}, macros); expansion.errors.empty())
      sanitized = std::move(expansion);
  }
  if (build.isForeign)
    blankForeignSyntax(own);
  if (build.isForeign && clangs)
    blankForeignSyntax(*clangs);
}

std::optional<Complaint> Readings::choose(
    const std::vector<const Readings *> &otherBuilds,
    const std::function<void(const Expansion &, const std::vector<Deviation> &)> &compile) const {
  const auto compileWith = [&](const Expansion &chosen, std::vector<Deviation> deviations) {
    for (const Expansion &other : possible)
      deviations.push_back(
          {differencesOf(chosen, other),
           "this code depends on the compiler, and " + build.predefined->whyUnknown});
    if (throughLibraries)
      deviations.push_back({differencesOf(chosen, *throughLibraries),
                            fmt::format("a system header gives {} other code here than it gives "
                                        "Clang; name its folder with -I",
                                        build.compiler)});
    for (const Readings *other : otherBuilds)
      deviations.push_back({differencesOf(chosen, other->own),
                            "this code differs between the database's entries for the file, and "
                            "only the first is tested; give a database with one of them",
                            true});
    compile(chosen, deviations);
  };
  try {
    if (clangs)
      refuseTargetPragma(own, *clangs);
    compileWith(own, {});
    return std::nullopt;
  } catch (const model::InputError &error) {
    if (!clangs)
      throw;
    const model::Diagnostic &refusal = error.diagnostics().front();
    const Differences differences = differencesOf(*clangs, own);
    compileWith(*clangs, {{differences, fmt::format("{} builds other code here, and Clang cannot "
                                                    "compile the file as it does ({})",
                                                    build.compiler, refusal.message)}});
    return Complaint{refusal.place, refusal.message};
  }
}

MacroChanges Readings::macrosThatMatter() const {
  MacroChanges mentioned;
  if (clangs && (!clangs->errors.empty() || !differencesOf(own, *clangs).empty()))
    for (const std::string &name : own.changedMacros)
      mentioned[name] = macros.at(name);
  return mentioned;
}

bool Readings::isPlain() const {
  return !build.isForeign && build.doubt.empty() && build.unkept.empty() && !throughLibraries &&
         macrosThatMatter().empty() && llvm::all_of(possible, [&](const Expansion &other) {
           return differencesOf(own, other).empty();
         });
}

} // namespace rbt::instrument
