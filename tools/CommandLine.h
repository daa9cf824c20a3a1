// A command's options as one table, which serves the arguments, the settings file and --help.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace rbt::tools {

struct Option {
  /// Without dashes.
  std::string name;
  /// What --help calls its value; empty for a switch.
  std::string value;
  std::string help;
  /// Throws BadValue when the text will not do.
  std::function<void(const std::string &)> set;
  char letter = 0;
};

struct BadValue {
  /// "a number above 0"
  std::string wanted;
};

/// Thrown by `parse` in place of returning, when the user asked for --help.
struct HelpRequest {
  std::string text;
};

struct Operands {
  std::vector<std::string> words;
  /// What follows "--".
  std::vector<std::string> passedOn;
};

std::uint64_t wholeNumber(const std::string &text, std::uint64_t least, std::uint64_t most);
double positiveNumber(const std::string &text);

class CommandLine {
public:
  /// `synopsis` is what follows the command's name in its usage line.
  CommandLine(std::string command, std::string synopsis, std::string summary,
              std::vector<std::string> arguments);

  /// Starts a section of --help.
  void heading(std::string title);
  /// An option that is added twice is listed once and sets both.
  void add(Option option);
  void flag(std::string name, std::string help, bool &target);
  void text(std::string name, std::string value, std::string help, std::string &target,
            char letter = 0);
  /// An option that may be given many times.
  void list(std::string name, std::string value, const std::string &help,
            std::vector<std::string> &target);

  template <class Number>
  void number(std::string name, std::string value, std::string help, Number &target,
              std::uint64_t least = 0) {
    add({std::move(name), std::move(value), std::move(help), [&target, least](const auto &text) {
           target = wholeNumber(text, least, std::numeric_limits<Number>::max());
         }});
  }

  template <class Value>
  void choice(std::string name, std::string help, Value &target,
              const std::vector<std::pair<std::string, Value>> &choices) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto &choice : choices)
      words.push_back(choice.first);
    addChoice(std::move(name), std::move(help), words,
              [&target, choices](std::size_t index) { target = choices[index].second; });
  }

  /// Sets the options' targets, and returns between `least` and `most` operands.
  std::vector<std::string> parse(std::size_t least, std::size_t most = anyNumber);
  /// For the commands that take sources, and compile flags after "--".
  Operands parseWithFlags();
  /// Sets from a settings file what the arguments left out. Call it after parsing.
  void readSettings(const std::string &path, Operands &operands);

  /// An error that ends with the usage line.
  model::InputError usageError(const std::string &message) const;

private:
  static constexpr std::size_t anyNumber = std::numeric_limits<std::size_t>::max();

  struct Entry {
    Option option;
    std::string heading;
    bool given = false;
  };

  void addChoice(std::string name, std::string help, const std::vector<std::string> &words,
                 std::function<void(std::size_t)> choose);
  Entry *find(const std::string &name);
  /// " (did you mean ...?)" or nothing.
  std::string suggestion(const std::string &name, const std::string &prefix) const;
  std::string help() const;

  std::string command;
  std::string synopsis;
  std::string summary;
  std::vector<std::string> arguments;
  std::string currentHeading = "Options";
  std::vector<Entry> entries;
};

} // namespace rbt::tools
