// What the text tells the search: the constants that it mentions and the inputs that it depends on.
#pragma once

#include <clang/AST/Expr.h>

#include <map>
#include <set>

namespace rbt::instrument {

struct Constants {
  std::vector<std::int64_t> &integers;
  std::vector<double> &reals;
  std::vector<std::string> &strings;
};

enum class Tables { Skipped, Followed };

/// Adds the literals and named constants under `root`, and perhaps those of the tables it reads.
void collectConstants(const clang::Stmt &root, const Constants &constants, Tables tables);
/// Adds the value of a constant expression of arithmetic type.
void addValueOf(const clang::Expr &constant, const clang::ASTContext &context,
                const Constants &constants);

/// Follows a function's assignments in the order of its text.
class InputTracker {
public:
  void assign(const clang::ValueDecl &variable, const clang::Expr &value);
  /// Assigning to a member or an element counts for the whole variable.
  void assign(const clang::Expr &place, const clang::Expr &value);
  /// The names of the parameters, globals and members that the value is computed from.
  std::set<std::string> inputsOf(const clang::Stmt &value) const;

private:
  void addInputs(const clang::Stmt &value, std::set<std::string> &names) const;

  std::map<const clang::ValueDecl *, std::set<std::string>> origins;
};

} // namespace rbt::instrument
