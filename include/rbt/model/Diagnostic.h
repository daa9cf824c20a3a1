// Mistakes in what the user gave us, as data. Only the tools print them.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rbt::model {

/// A position in a file as the user wrote it. Lines and byte columns count from 1; 0 is unknown.
struct Place {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const Place &) const = default;
};

/// "file:line:column", without the parts that are unknown.
std::string toString(const Place &place);

enum class Severity { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  Place place;
  std::string message;
  /// The text of the place's line, shown above a caret when it is not empty.
  std::string sourceLine;
  /// A stable name for the kind of mistake, such as "unknown-name".
  std::string code;
};

/// The diagnostic as a compiler would print it, ending in a newline.
std::string render(const Diagnostic &diagnostic);

/// Bad usage or input that ends the command with status 2.
class InputError : public std::exception {
public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  InputError(Place place, std::string message);
  explicit InputError(std::string message);

  const std::vector<Diagnostic> &diagnostics() const { return all; }
  /// Every diagnostic, rendered.
  const char *what() const noexcept override { return rendered.c_str(); }

private:
  std::vector<Diagnostic> all;
  std::string rendered;
};

/// The candidate that `name` is most likely a misspelling of, if any is near enough.
std::optional<std::string> closestName(std::string_view name,
                                       const std::vector<std::string> &candidates);

} // namespace rbt::model
