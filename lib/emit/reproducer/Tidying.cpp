#include "Tidying.h"

#include "../code/Tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace rbt::emit {
namespace {

using Lines = std::vector<std::string>;
using Groups = llvm::SmallVector<llvm::StringRef>;

/// `T *p = nullptr; p = new T;` is one statement.
void joinDefinitions(Lines &lines) {
  const llvm::Regex empty(R"(^(  [^ =][^=]*[ *]([A-Za-z0-9_]+) = )nullptr;$)");
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    Groups groups;
    if (llvm::StringRef next = lines[i + 1];
        empty.match(lines[i], &groups) && next.consume_front("  " + groups[2].str() + " = ")) {
      lines[i + 1] = groups[1].str() + next.str();
      lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

bool namesMember(const Lines &lines, const std::string &name) {
  return llvm::any_of(lines, [&](llvm::StringRef line) {
    return line.contains("." + name) || line.contains(">" + name) || line.contains(":" + name);
  });
}

/// A pointer from another file gets a second variable: `T *b = (T *)a;`.
void dropAliases(Lines &lines) {
  const llvm::Regex definition(R"(^  ([^ =][^=]*\*)([A-Za-z0-9_]+) = (.*)$)");
  std::set<std::string> copies;
  Renaming aliases;
  Lines kept;
  for (const std::string &written : lines) {
    const std::string line = renamed(written, aliases);
    if (Groups groups; definition.match(line, &groups)) {
      const std::string cast = "(" + groups[1].str() + ")";
      if (copies.contains(groups[3].str()) && groups[3].starts_with(cast) &&
          !namesMember(lines, groups[2].str())) {
        aliases[groups[2].str()] = groups[3].drop_front(cast.size()).drop_back().str();
        continue;
      }
      copies.insert(cast + groups[2].str() + ";");
    }
    kept.push_back(line);
  }
  lines = std::move(kept);
}

/// `RBT_AT_END(destroy, p);` becomes a call at the end, if all that is put off is so plain.
void releaseAtEnd(Lines &lines) {
  const llvm::Regex deferred(R"(^  RBT_AT_END\(([A-Za-z0-9_]+), ([A-Za-z0-9_]+)\);$)");
  Lines kept;
  Lines releases;
  for (const std::string &line : lines)
    if (Groups groups; deferred.match(line, &groups))
      releases.push_back(("  " + groups[1] + "(" + groups[2] + ");").str());
    else if (line.find("RBT_AT_END(") == std::string::npos &&
             line.find("rbt_defer(") == std::string::npos)
      kept.push_back(line);
    else
      return;
  kept.insert(kept.end(), releases.rbegin(), releases.rend());
  lines = std::move(kept);
}

} // namespace

std::string tidied(const std::string &statements, bool isCxx) {
  Lines lines;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(statements).rtrim('\n'), '\n'))
    lines.push_back(line.str());
  joinDefinitions(lines);
  dropAliases(lines);
  // In C++ the destructors of main's variables must come first.
  if (!isCxx)
    releaseAtEnd(lines);
  return llvm::join(lines, "\n") + "\n";
}

} // namespace rbt::emit
