#include "Tidying.h"

#include "Tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace rbt::emit {
namespace {

using Lines = std::vector<std::string>;
using Groups = llvm::SmallVector<llvm::StringRef>;

/// A statement that is too long for a line is still one of these.
Lines linesOf(llvm::StringRef statements) {
  Lines lines;
  for (const llvm::StringRef line : llvm::split(statements.rtrim('\n'), '\n'))
    if (!lines.empty() && line.starts_with("      ") &&
        (lines.back().ends_with("\"") || lines.back().ends_with(",")))
      lines.back() += "\n" + line.str();
    else
      lines.push_back(line.str());
  return lines;
}

std::size_t mentionsOf(llvm::StringRef name, llvm::ArrayRef<std::string> lines) {
  std::size_t count = 0;
  for (const std::string &line : lines)
    count += llvm::count(tokensOf(line), name);
  return count;
}

/// `T *p = nullptr; … p = new T;` is one statement, and a struct that is zeroed needs no null.
void joinDefinitions(Lines &lines) {
  const llvm::Regex empty(R"(^(  [^ =][^=]*\*([A-Za-z0-9_]+)(\)\([^=]*\))? = )(nullptr|0);$)");
  const llvm::Regex zeroed(R"(^  [^ =][^=]* ([A-Za-z0-9_]+) = \{0\};$)");
  for (std::size_t i = 0; i + 1 < lines.size();) {
    Groups groups;
    const auto rest = lines.begin() + static_cast<std::ptrdiff_t>(i + 1);
    if (zeroed.match(lines[i], &groups)) {
      const std::string member = "  " + groups[1].str() + ".";
      lines.erase(std::remove_if(rest, lines.end(),
                                 [&](llvm::StringRef line) {
                                   return line.starts_with(member) && line.ends_with(" = NULL;");
                                 }),
                  lines.end());
    } else if (empty.match(lines[i], &groups)) {
      const auto first = std::find_if(rest, lines.end(), [&](const std::string &line) {
        return mentionsOf(groups[2], line) > 0;
      });
      if (first != lines.end() && mentionsOf(groups[2], *first) == 1 &&
          first->starts_with("  " + groups[2].str() + " = ")) {
        *first = groups[1].str() + first->substr(first->find(" = ") + 3);
        lines.erase(rest - 1);
        continue;
      }
    }
    ++i;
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

/// The result of a call needs no variable if nothing uses it, or only the expectation after it.
void dropResults(Lines &lines) {
  const llvm::Regex definition(R"(^  [A-Za-z_][^=(]*[ *&]([A-Za-z0-9_]+) = ([A-Za-z_].*\));$)");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    Groups groups;
    if (!definition.match(lines[i], &groups))
      continue;
    const std::string name = groups[1].str(), call = groups[2].str();
    const std::size_t uses = mentionsOf(name, llvm::ArrayRef(lines).drop_front(i + 1));
    if (uses == 0 && !call.starts_with("new ")) {
      lines[i] = "  " + call + ";";
    } else if (uses == 1 && llvm::StringRef(lines[i + 1]).starts_with("  EXPECT_") &&
               llvm::any_of(std::array{", ", " == ", " != ", ");"}, [&](const char *after) {
                 return llvm::StringRef(lines[i + 1]).split('(').second.starts_with(name + after);
               })) {
      lines[i + 1] = renamed(lines[i + 1], {{name, call}});
      lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

/// `T x_value; T *x = &x_value;` is one variable, where the pointer is only passed or followed.
void dropPointers(Lines &lines) {
  const llvm::Regex definition(R"(^  [^ =][^=(]*\*([A-Za-z0-9_]+) = &([A-Za-z0-9_]+);$)");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    Groups groups;
    if (!definition.match(lines[i], &groups) || llvm::StringRef(lines[i]).contains("const "))
      continue;
    const std::string pointer = groups[1].str(), value = groups[2].str();
    Lines changed = lines;
    changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(i));
    bool isPlain = true;
    for (std::string &line : changed) {
      const std::vector<llvm::StringRef> tokens = tokensOf(line);
      std::string text;
      for (std::size_t at = 0; at < tokens.size(); ++at) {
        const llvm::StringRef rest =
            llvm::StringRef(line).drop_front(tokens[at].end() - line.data());
        const bool isArgument = (text.ends_with("(") || text.ends_with(", ")) &&
                                (rest.starts_with(",") || rest.starts_with(")"));
        isPlain &= tokens[at] != value || !(text.ends_with(".") || text.ends_with(">"));
        if (tokens[at] != pointer || text.ends_with(".") || text.ends_with("->")) {
          text += tokens[at] == value ? pointer : tokens[at].str();
        } else if (rest.starts_with("->")) {
          text += pointer + ".";
          at += 2;
        } else if (text.ends_with("(*") && rest.starts_with(",")) {
          text.replace(text.size() - 1, 1, pointer);
        } else {
          isPlain &=
              isArgument && !text.ends_with("EXPECT_TRUE(") && !text.ends_with("ASSERT_TRUE(");
          text += "&" + pointer;
        }
      }
      line = std::move(text);
    }
    if (isPlain) {
      lines = std::move(changed);
      --i;
    }
  }
}

/// `ASSERT_TRUE(text); EXPECT_STREQ(text, …);` is one expectation, and `T *p = new T(…);` with
/// `rbt_delete_later(p);` one statement.
void joinPairs(Lines &lines) {
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    llvm::StringRef asserted = lines[i], deleted = lines[i + 1];
    const auto [left, right] = llvm::StringRef(lines[i]).split(" = new ");
    if (asserted.consume_front("  ASSERT_TRUE(") && asserted.consume_back(");") &&
        lines[i + 1].starts_with("  EXPECT_STREQ(" + asserted.str() + ", ")) {
      lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(i));
    } else if (deleted.consume_front("  rbt_delete_later(") && deleted.consume_back(");") &&
               right.ends_with(";") && left.ends_with("*" + deleted.str())) {
      lines[i] = left.str() + " = rbt_delete_later(new " + right.drop_back().str() + ");";
      lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(i + 1));
    }
  }
}

/// `RBT_AT_END(destroy, p);` becomes a call at the end, if all that is put off is so plain.
void releaseAtEnd(Lines &lines) {
  // A result that is null has no clean-up.
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    llvm::StringRef name = lines[i];
    if (!name.consume_front("  if (") || !name.consume_back(")") ||
        !llvm::StringRef(lines[i + 1]).ltrim().starts_with("RBT_AT_END("))
      continue;
    const auto isExpected = [&](const char *relation) {
      return llvm::is_contained(lines, ("  EXPECT_TRUE(" + name + relation + "NULL);").str());
    };
    const auto at = lines.begin() + static_cast<std::ptrdiff_t>(i);
    if (isExpected(" == ")) {
      lines.erase(at, at + 2);
    } else if (isExpected(" != ")) {
      lines[i + 1] = "  " + llvm::StringRef(lines[i + 1]).ltrim().str();
      lines.erase(at);
    }
  }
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

std::string withoutUnusedVariables(const std::string &statements) {
  const llvm::Regex definition(R"(^  [A-Za-z_][^=(]*[ *&]([A-Za-z0-9_]+) = .*;$)");
  Lines lines = linesOf(statements);
  for (const auto &[i, line] : llvm::enumerate(lines))
    if (Groups groups; definition.match(line, &groups) &&
                       !llvm::StringRef(line).starts_with("  if ") &&
                       mentionsOf(groups[1], llvm::ArrayRef(lines).drop_front(i + 1)) == 0)
      line += "\n  (void)" + groups[1].str() + ";";
  return llvm::join(lines, "\n") + "\n";
}

std::string tidied(const std::string &statements, bool isCxx, bool isExportedTest) {
  Lines lines = linesOf(statements);
  joinDefinitions(lines);
  dropAliases(lines);
  // In C++ the destructors of main's variables must come first.
  if (!isCxx)
    releaseAtEnd(lines);
  if (isExportedTest) {
    joinPairs(lines);
    dropPointers(lines);
    dropResults(lines);
  }
  return llvm::join(lines, "\n") + "\n";
}

} // namespace rbt::emit
