#include "parse/OwnMacros.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace rbt::instrument {
namespace {

/// The preprocessor reads each new value as that of a macro with this prefix.
constexpr const char *carrierPrefix = "__rbt_own";

class MacroSwitcher : public clang::PPCallbacks {
public:
  MacroSwitcher(clang::Preprocessor &preprocessor, const MacroChanges &changes,
                const std::vector<std::string> &folders, std::set<std::string> &mentioned)
      : preprocessor(preprocessor), changes(changes), folders(folders), mentioned(mentioned) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason /*reason*/,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    const clang::FileID file = sources.getFileID(location);
    const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    // The main file is entered first, and the predefined macros are read on top of it.
    hasStarted |= !entry;
    const auto holdsFile = [&](const std::string &folder) {
      return entry->getName().starts_with(folder);
    };
    const bool isUsers =
        hasStarted && entry && (!clang::SrcMgr::isSystem(kind) || llvm::any_of(folders, holdsFile));
    if (isUsers != std::exchange(inUserFile, isUsers))
      for (auto &[name, definition] : hidden)
        exchange(name, definition, location);
    if (isUsers && scanned.insert(file).second) {
      mentioned.merge(macrosMentioned(sources.getBufferData(file), changes));
      changeMentioned(location);
    }
  }

private:
  void changeMentioned(clang::SourceLocation location) {
    for (const std::string &name : mentioned) {
      clang::MacroInfo *own =
          preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(carrierPrefix + name));
      if (const auto [entry, isNew] = hidden.try_emplace(name, own); isNew)
        exchange(name, entry->second, location);
    }
  }

  void exchange(const std::string &name, clang::MacroInfo *&definition,
                clang::SourceLocation location) {
    clang::IdentifierInfo *identifier = preprocessor.getIdentifierInfo(name);
    clang::MacroInfo *next = std::exchange(definition, preprocessor.getMacroInfo(identifier));
    if (next)
      preprocessor.appendDefMacroDirective(identifier, next, location);
    else if (definition)
      preprocessor.appendMacroDirective(identifier, new (preprocessor.getPreprocessorAllocator())
                                                        clang::UndefMacroDirective(location));
  }

  clang::Preprocessor &preprocessor;
  const MacroChanges &changes;
  const std::vector<std::string> &folders;
  std::set<std::string> &mentioned;
  /// The definitions for the kind of file that is not being read; null where there is none.
  std::map<std::string, clang::MacroInfo *> hidden;
  llvm::DenseSet<clang::FileID> scanned;
  bool hasStarted = false;
  bool inUserFile = false;
};

} // namespace

std::set<std::string> macrosMentioned(llvm::StringRef text, const MacroChanges &changes) {
  std::set<std::string> names;
  if (changes.empty())
    return names;
  // System headers offer tests of the version, such as __GNUC_PREREQ.
  if (text.contains("GNUC"))
    for (const auto &[name, value] : changes)
      if (name.starts_with("__GNUC"))
        names.insert(name);
  const auto isPart = [](char character) { return clang::isAsciiIdentifierContinue(character); };
  while (!(text = text.drop_until(isPart)).empty()) {
    const llvm::StringRef word = text.take_while(isPart);
    if (word.starts_with("_") && changes.contains(word.str()))
      names.insert(word.str());
    text = text.drop_front(word.size());
  }
  return names;
}

std::vector<std::string> flagsCarrying(const MacroChanges &changes) {
  std::vector<std::string> flags;
  for (const auto &[name, value] : changes)
    if (value)
      flags.push_back("-D" + (carrierPrefix + name) + "=" + *value);
  return flags;
}

void applyInUserFiles(clang::Preprocessor &preprocessor, const MacroChanges &changes,
                      const std::vector<std::string> &folders, std::set<std::string> &mentioned) {
  preprocessor.addPPCallbacks(
      std::make_unique<MacroSwitcher>(preprocessor, changes, folders, mentioned));
}

} // namespace rbt::instrument
