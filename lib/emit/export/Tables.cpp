#include "Tables.h"

#include "../code/Tokens.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// A body, as what lies between its values. There is one piece more than there are values.
struct Pattern {
  std::vector<std::string> pieces{1};
  std::vector<std::string> values;
};

bool isString(llvm::StringRef value) { return value.starts_with("\""); }

/// One that is an `int` as it is written.
bool isPlainNumber(llvm::StringRef token) {
  int number = 0;
  return llvm::isDigit(token.front()) && llvm::to_integer(token, number, 10) &&
         (token == "0" || token.front() != '0');
}

/// The size and the content of an array must stay constants, as must the parts of a real number.
Pattern patternOf(llvm::StringRef body) {
  Pattern pattern;
  for (const llvm::StringRef line : llvm::split(body.rtrim('\n'), '\n')) {
    const std::vector<llvm::StringRef> tokens = tokensOf(line);
    const bool isFixed = llvm::is_contained(tokens, "{") ||
                         (line.contains("] = ") && !line.split('[').first.ltrim().contains('.') &&
                          line.split('[').first.ltrim().contains(' '));
    for (const auto &[i, token] : llvm::enumerate(tokens)) {
      std::string &piece = pattern.pieces.back();
      const llvm::StringRef before = llvm::StringRef(piece).rtrim('-');
      const bool standsAlone =
          (before.ends_with("(") || before.ends_with(", ") || before.ends_with(" = ") ||
           (isString(token) && before.ends_with("*)"))) &&
          i + 1 < tokens.size() && llvm::is_contained({",", ")", ";"}, tokens[i + 1]);
      if (isFixed || !standsAlone || !(isString(token) || isPlainNumber(token))) {
        piece += token;
        continue;
      }
      pattern.values.push_back(piece.substr(before.size()) + token.str());
      piece.resize(before.size());
      pattern.pieces.emplace_back();
    }
    pattern.pieces.back() += '\n';
  }
  return pattern;
}

/// The same for the tests that can share a table.
std::string keyOf(const WrittenTest &test, const Pattern &pattern) {
  const std::vector<llvm::StringRef> tokens = tokensOf(test.body);
  if (!test.comment.empty() || llvm::is_contained(tokens, "row") ||
      llvm::is_contained(tokens, "rbt_call") || test.body.find("RBT_TIMES") != std::string::npos)
    return test.suite + " " + test.name;
  std::string key = test.suite + "\n" + llvm::join(pattern.pieces, "@");
  for (const std::string &value : pattern.values)
    key += isString(value) ? 's' : 'n';
  return key;
}

std::string columnName(const Pattern &pattern, std::size_t column, std::set<std::string> &taken) {
  const llvm::StringRef before = pattern.pieces[column], after = pattern.pieces[column + 1];
  std::string line;
  for (const std::string &piece : llvm::ArrayRef(pattern.pieces).take_front(column + 1))
    line += piece;
  std::string stem = isString(pattern.values[column]) ? "text" : "number";
  if (const std::vector<llvm::StringRef> tokens =
          tokensOf(before.drop_back(std::min<std::size_t>(before.size(), 3)));
      before.ends_with(" = ") && !tokens.empty() && isName(tokens.back()))
    stem = tokens.back();
  else if (llvm::StringRef(line).substr(line.rfind('\n') + 1).starts_with("  EXPECT_") &&
           after.starts_with(");\n"))
    stem = "expected";
  std::string name = stem;
  for (unsigned number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

struct Row {
  const WrittenTest *test = nullptr;
  Pattern pattern;
};

std::string tableOf(const std::vector<Row> &rows, const std::string &name) {
  const Pattern &first = rows.front().pattern;
  std::set<std::string> taken{"name"};
  std::string members = "const char *name;";
  std::string body = first.pieces.front();
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const Row &row : rows)
    lines.push_back(fmt::format("    {{\"{}\"", row.test->name));
  for (const auto &[i, value] : llvm::enumerate(first.values)) {
    const auto differs = [&, column = i](const Row &row) {
      return row.pattern.values[column] != first.values[column];
    };
    if (llvm::none_of(rows, differs)) {
      body += value + first.pieces[i + 1];
      continue;
    }
    const std::string column = columnName(first, i, taken);
    members += fmt::format(" {}{};", isString(value) ? "const char *" : "int ", column);
    body += "row->" + column + first.pieces[i + 1];
    for (const auto &[line, row] : llvm::zip(lines, rows))
      line += ", " + row.pattern.values[i];
  }
  return fmt::format(
      "\nstatic const struct {{ {} }} {}[] = {{\n{}}}}};\nRBT_TEST_EACH({}, {}) {{\n{}}}\n",
      members, name, llvm::join(lines, "},\n"), rows.front().test->suite, name, body);
}

} // namespace

std::string withTables(const std::vector<WrittenTest> &tests) {
  llvm::MapVector<std::string, std::vector<Row>, std::map<std::string, unsigned>> groups;
  for (const WrittenTest &test : tests) {
    Row row{&test, patternOf(test.body)};
    std::vector<Row> &group = groups[keyOf(test, row.pattern)];
    group.push_back(std::move(row));
  }
  std::string text;
  std::map<std::string, unsigned> tables;
  for (const auto &[key, rows] : groups) {
    const WrittenTest &first = *rows.front().test;
    if (llvm::any_of(rows, [&](const Row &row) { return row.test->body != first.body; }))
      text += tableOf(rows, fmt::format("{}_rows_{}", first.suite, ++tables[first.suite]));
    else
      for (const Row &row : rows)
        text += row.test->text();
  }
  return text;
}

} // namespace rbt::emit
