#include "ProjectFolder.h"

#include "rbt/model/Files.h"
#include "rbt/model/PendingFile.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <list>
#include <set>

namespace rbt::emit {
namespace {

namespace fs = std::filesystem;

constexpr llvm::StringLiteral exportMark = "Written by rbt export";

/// The name counts, so that a copy of an exported file is the person's own.
std::string sealed(llvm::StringRef name, llvm::StringRef text) {
  const std::string line =
      fmt::format("{}, which replaces it unless it is edited. Checksum {:016x}", exportMark.str(),
                  llvm::xxh3_64bits(name.str() + '\n' + text.str()));
  return (name == "CMakeLists.txt" || name == "meson.build" ? "# " + line : "/* " + line + " */") +
         '\n' + text.str();
}

enum class Authorship { Absent, Exported, Edited, Foreign };

Authorship authorshipOf(const fs::path &folder, const std::string &name) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(folder / name, absent);
  if (!fs::exists(status))
    return Authorship::Absent;
  if (!fs::is_regular_file(status))
    return Authorship::Foreign;
  const std::string bytes = model::readBytes(folder / name);
  const auto [firstLine, text] = llvm::StringRef(bytes).split('\n');
  if (bytes == sealed(name, text))
    return Authorship::Exported;
  return firstLine.contains(exportMark) ? Authorship::Edited : Authorship::Foreign;
}

void refuseWhatIsInTheWay(const fs::path &folder, const ProjectFiles &files) {
  std::vector<model::Diagnostic> errors;
  for (const std::string &name : llvm::make_first_range(files))
    if (const Authorship authorship = authorshipOf(folder, name); authorship >= Authorship::Edited)
      errors.push_back({model::Severity::Error,
                        {folder / name},
                        authorship == Authorship::Edited
                            ? "this file was edited, or exported without a checksum, so rbt will "
                              "not replace it"
                            : "rbt did not write this file and will not replace it"});
  if (errors.empty())
    return;
  errors.push_back({model::Severity::Note,
                    {folder},
                    "nothing was changed; move or delete what is in the way, or export to another "
                    "folder"});
  throw model::InputError(std::move(errors));
}

/// What an earlier export can have left that this one does not have.
std::set<std::string> otherFiles(const fs::path &folder, const ProjectFiles &files) {
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, absent))
    if (entry.path().stem().string().ends_with("_test"))
      names.insert(entry.path().filename());
  for (const fs::directory_entry &entry : fs::directory_iterator(folder / "rbt", absent))
    names.insert("rbt" / entry.path().filename());
  std::erase_if(names, [&](const std::string &name) { return files.contains(name); });
  return names;
}

} // namespace

std::vector<model::Diagnostic> replaceProject(const std::string &path, const ProjectFiles &files) {
  const fs::path folder = path;
  refuseWhatIsInTheWay(folder, files);
  std::vector<model::Diagnostic> warnings;
  std::vector<fs::path> stale;
  for (const std::string &name : otherFiles(folder, files))
    if (const Authorship authorship = authorshipOf(folder, name);
        authorship == Authorship::Exported)
      stale.push_back(folder / name);
    else if (authorship == Authorship::Edited)
      warnings.push_back({model::Severity::Warning,
                          {folder / name},
                          "this file is kept, but the exported project does not build it"});

  std::list<model::PendingFile> pending;
  for (const auto &[name, text] : files)
    if (const std::string bytes = sealed(name, text);
        !fs::exists(folder / name) || model::readBytes(folder / name) != bytes)
      pending.emplace_back(folder / name, bytes);
  for (model::PendingFile &file : pending)
    file.commit();
  for (const fs::path &file : stale)
    if (std::error_code error; !fs::remove(file, error) && error)
      throw model::InputError({file}, "cannot remove it: " + error.message());
  return warnings;
}

} // namespace rbt::emit
