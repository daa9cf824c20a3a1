// The mistakes found so far in a set of specification files.
#pragma once

#include "rbt/model/Program.h"

namespace rbt::spec::sofl {

class Problems {
public:
  /// The files, which may still grow, give each message its source line.
  explicit Problems(const std::vector<model::SpecificationFile> &files) : files(files) {}

  /// Throws once there are too many to be of use.
  void error(const model::Place &place, std::string code, std::string message);
  void warning(const model::Place &place, std::string code, std::string message);
  /// Throws InputError with every error, in the order of the text, if there is one.
  void throwErrors();
  void forgetErrorsAfter(std::size_t count) { errors.resize(count); }
  std::size_t errorCount() const { return errors.size(); }

  std::vector<model::Diagnostic> warnings;

private:
  model::Diagnostic describe(model::Severity severity, const model::Place &place, std::string code,
                             std::string message) const;

  const std::vector<model::SpecificationFile> &files;
  std::vector<model::Diagnostic> errors;
};

/// "; did you mean 'x'?", or nothing.
std::string suggestion(const std::string &name, const std::vector<std::string> &candidates);

} // namespace rbt::spec::sofl
