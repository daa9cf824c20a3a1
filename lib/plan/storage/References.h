// Numbers the parts of a specification, so that a stored plan can refer to them. The same
// specification always gives the same numbers.
#pragma once

#include "rbt/spec/Specification.h"

#include <map>
#include <tuple>
#include <vector>

namespace rbt::plan {

/// The objects of one type that pointers may lead to.
template <class T> class Numbering {
public:
  /// False if it had a number already.
  bool add(const T *object) {
    const bool isNew = object && numbers.try_emplace(object, objects.size()).second;
    if (isNew)
      objects.push_back(object);
    return isNew;
  }
  bool has(const T *object) const { return numbers.contains(object); }
  std::size_t numberOf(const T *object) const { return numbers.at(object); }
  const T *at(std::size_t number) const { return objects.at(number); }

private:
  std::map<const T *, std::size_t> numbers;
  std::vector<const T *> objects;
};

class SpecificationParts {
public:
  explicit SpecificationParts(const spec::Specification &specification);

  std::tuple<Numbering<spec::Type>, Numbering<spec::Variable>, Numbering<spec::Expr>,
             Numbering<spec::Process>, Numbering<spec::CodeBlock>, Numbering<spec::Law>,
             Numbering<spec::Call>, Numbering<spec::Claim>>
      numberings;
  /// By their numbers.
  std::vector<spec::ExprPtr> expressions;

  /// It differs if the numbers may mean something else.
  std::uint64_t fingerprint() const;

private:
  template <class T> bool add(const T *part, const std::string &description) {
    const bool isNew = std::get<Numbering<T>>(numberings).add(part);
    descriptions += isNew ? description + '\n' : "";
    return isNew;
  }
  void add(const spec::ExprPtr &expression);
  void add(const spec::Process &process);
  void add(const std::vector<spec::Call> &calls);

  std::string descriptions;
};

} // namespace rbt::plan
