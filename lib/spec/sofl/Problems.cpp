#include "Problems.h"

#include "rbt/spec/SourceLines.h"

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

constexpr std::size_t maxErrors = 30;

} // namespace

model::Diagnostic Problems::describe(model::Severity severity, const model::Place &place,
                                     std::string code, std::string message) const {
  return {severity, place, std::move(message), sourceLineAt(files, place), std::move(code)};
}

void Problems::error(const model::Place &place, std::string code, std::string message) {
  if (std::ranges::count(errors, place, &model::Diagnostic::place))
    return;
  errors.push_back(describe(model::Severity::Error, place, std::move(code), std::move(message)));
  if (errors.size() < maxErrors)
    return;
  errors.push_back({model::Severity::Note, {place.file}, "too many errors; stopping here"});
  throw model::InputError(std::move(errors));
}

void Problems::warning(const model::Place &place, std::string code, std::string message) {
  warnings.push_back(
      describe(model::Severity::Warning, place, std::move(code), std::move(message)));
}

void Problems::throwErrors() {
  if (errors.empty())
    return;
  std::ranges::sort(errors, {}, [](const model::Diagnostic &error) {
    return std::tie(error.place.file, error.place.line, error.place.column);
  });
  throw model::InputError(std::move(errors));
}

std::string suggestion(const std::string &name, const std::vector<std::string> &candidates) {
  const std::optional<std::string> closest = model::closestName(name, candidates);
  return closest ? "; did you mean '" + *closest + "'?" : "";
}

} // namespace rbt::spec::sofl
