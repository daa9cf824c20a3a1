#include "rbt/model/Diagnostic.h"

#include <llvm/ADT/StringRef.h>

namespace rbt::model {
namespace {

const char *severityName(Severity severity) {
  switch (severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Note: return "note";
  }
  return "";
}

/// Keeps tabs, and gives a character of several bytes one column.
std::string caretLine(std::string_view line, std::uint32_t column) {
  std::string caret;
  for (const char byte : line.substr(0, column - 1))
    if ((byte & 0xC0) != 0x80)
      caret += byte == '\t' ? '\t' : ' ';
  return caret + "^\n";
}

} // namespace

std::string toString(const Place &place) {
  std::string text = place.file;
  if (place.line)
    text += ":" + std::to_string(place.line);
  if (place.line && place.column)
    text += ":" + std::to_string(place.column);
  return text;
}

std::string render(const Diagnostic &diagnostic) {
  const Place &place = diagnostic.place;
  std::string text = place.file.empty() ? "" : toString(place) + ": ";
  text += severityName(diagnostic.severity) + (": " + diagnostic.message) + "\n";
  if (!diagnostic.sourceLine.empty()) {
    text += diagnostic.sourceLine + "\n";
    if (place.column)
      text += caretLine(diagnostic.sourceLine, place.column);
  }
  return text;
}

InputError::InputError(std::vector<Diagnostic> diagnostics) : all(std::move(diagnostics)) {
  for (const Diagnostic &diagnostic : all)
    rendered += render(diagnostic);
}

InputError::InputError(Place place, std::string message)
    : InputError(std::vector<Diagnostic>{{Severity::Error, std::move(place), std::move(message)}}) {
}

InputError::InputError(std::string message) : InputError(Place{}, std::move(message)) {}

std::optional<std::string> closestName(std::string_view name,
                                       const std::vector<std::string> &candidates) {
  std::optional<std::string> closest;
  auto limit = static_cast<unsigned>((name.size() + 2) / 3 + 1);
  const auto sharedStart = [&](std::string_view other) {
    return std::ranges::mismatch(name, other).in1;
  };
  for (const std::string &candidate : candidates) {
    const unsigned distance =
        llvm::StringRef(name).edit_distance_insensitive(candidate, true, limit);
    const bool winsTie =
        closest && distance == limit && sharedStart(candidate) > sharedStart(*closest);
    if ((distance < limit || winsTie) && distance < name.size() && candidate != name) {
      limit = distance;
      closest = candidate;
    }
  }
  return closest;
}

} // namespace rbt::model
