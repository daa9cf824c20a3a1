#include "CommandLine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <cmath>
#include <getopt.h>

namespace rbt::tools {
namespace {

constexpr std::size_t helpColumn = 30;
constexpr std::size_t helpWidth = 99;
/// getopt_long's code for an option that has no letter is this plus its index.
constexpr int firstLongCode = 256;

std::string helpLine(const Option &option) {
  std::string line =
      fmt::format("  {}--{} {}", option.letter ? fmt::format("-{}, ", option.letter) : "    ",
                  option.name, option.value);
  std::string text;
  const auto endLine = [&] {
    text += llvm::StringRef(std::exchange(line, "")).rtrim().str() + "\n";
  };
  if (line.size() + 2 > helpColumn)
    endLine();
  for (const llvm::StringRef word : llvm::split(option.help, ' ')) {
    if (line.size() + word.size() > helpWidth)
      endLine();
    line.resize(std::max(line.size(), helpColumn), ' ');
    line += word.str() + " ";
  }
  endLine();
  return text;
}

} // namespace

std::uint64_t wholeNumber(const std::string &text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  if (!llvm::to_integer(text, number, 10) || number < least || number > most)
    throw BadValue{fmt::format("a whole number from {} to {}", least, most)};
  return number;
}

double positiveNumber(const std::string &text) {
  double number = 0;
  if (!llvm::to_float(text, number) || !std::isfinite(number) || number <= 0)
    throw BadValue{"a number above 0"};
  return number;
}

CommandLine::CommandLine(std::string command, std::string synopsis, std::string summary,
                         std::vector<std::string> arguments)
    : command(std::move(command)), synopsis(std::move(synopsis)), summary(std::move(summary)),
      arguments(std::move(arguments)) {}

void CommandLine::heading(std::string title) { currentHeading = std::move(title); }

void CommandLine::add(Option option) {
  Entry *known = find(option.name);
  if (!known) {
    entries.push_back({std::move(option), currentHeading});
    return;
  }
  known->option.set = [first = known->option.set, second = option.set](const std::string &text) {
    first(text);
    second(text);
  };
}

void CommandLine::flag(std::string name, std::string help, bool &target) {
  add({std::move(name), "", std::move(help), [&target](const std::string &) { target = true; }});
}

void CommandLine::text(std::string name, std::string value, std::string help, std::string &target,
                       char letter) {
  const auto set = [&target](const std::string &text) {
    if (text.empty())
      throw BadValue{"a value"};
    target = text;
  };
  add({std::move(name), std::move(value), std::move(help), set, letter});
}

void CommandLine::list(std::string name, std::string value, const std::string &help,
                       std::vector<std::string> &target) {
  add({std::move(name), std::move(value), help + "; may be repeated",
       [&target](const std::string &text) { target.push_back(text); }});
}

void CommandLine::addChoice(std::string name, std::string help,
                            const std::vector<std::string> &words,
                            std::function<void(std::size_t)> choose) {
  add({std::move(name), llvm::join(words, "|"), std::move(help),
       [words, choose = std::move(choose)](const std::string &text) {
         const auto found = llvm::find(words, text);
         if (found == words.end())
           throw BadValue{"one of " + llvm::join(words, ", ")};
         choose(found - words.begin());
       }});
}

std::vector<std::string> CommandLine::parse(std::size_t least, std::size_t most) {
  auto [words, passedOn] = parseWithFlags();
  llvm::append_range(words, passedOn);
  if (words.size() < least)
    throw usageError("an argument is missing");
  if (words.size() > most)
    throw usageError(fmt::format("unexpected argument '{}'", words[most]));
  return words;
}

Operands CommandLine::parseWithFlags() {
  add({"help", "", "show this text", [this](const std::string &) { throw HelpRequest{help()}; },
       'h'});
  // "-" keeps operands in their order, and ":" leaves the messages to us.
  std::string letters = "-:";
  std::vector<option> table;
  for (const auto &[index, entry] : llvm::enumerate(entries)) {
    const Option &each = entry.option;
    table.push_back({each.name.c_str(), each.value.empty() ? no_argument : required_argument,
                     nullptr, each.letter ? each.letter : firstLongCode + static_cast<int>(index)});
    if (each.letter)
      letters += fmt::format("{}{}", each.letter, each.value.empty() ? "" : ":");
  }
  table.emplace_back();
  std::vector<char *> argv = {command.data()};
  for (std::string &argument : arguments)
    argv.push_back(argument.data());

  Operands operands;
  for (int at = 1, code = 0;
       (code = getopt_long(argv.size(), argv.data(), letters.c_str(), table.data(), nullptr)) != -1;
       at = optind) {
    const llvm::StringRef word = argv[at];
    if (code == ':')
      throw usageError(fmt::format("{} needs a value", word.str()));
    static const llvm::Regex compileFlag("^-([DILOUWl]|std=)");
    if (code == '?' && compileFlag.match(word) && llvm::StringRef(synopsis).contains("FLAGS"))
      throw usageError(fmt::format("a compiler's flag such as '{}' goes after '--'", word.str()));
    if (code == '?')
      throw usageError(fmt::format("unknown option '{}'{}", word.str(),
                                   suggestion(word.ltrim('-').split('=').first.str(), "--")));
    if (code == 1) {
      operands.words.emplace_back(optarg);
      continue;
    }
    Entry &entry =
        entries[llvm::find_if(table, [&](const option &row) { return row.val == code; }) -
                table.begin()];
    const std::string value = optarg ? optarg : "";
    try {
      entry.option.set(value);
    } catch (const BadValue &bad) {
      throw model::InputError(
          fmt::format("--{} takes {}, not '{}'", entry.option.name, bad.wanted, value));
    }
    entry.given = true;
  }
  operands.passedOn.assign(argv.begin() + optind, argv.end());
  return operands;
}

model::InputError CommandLine::usageError(const std::string &message) const {
  return model::InputError(
      {{model::Severity::Error, {}, message},
       {model::Severity::Note,
        {},
        fmt::format("usage: {0} {1}; '{0} --help' says more", command, synopsis)}});
}

CommandLine::Entry *CommandLine::find(const std::string &name) {
  const auto found =
      llvm::find_if(entries, [&](const Entry &entry) { return entry.option.name == name; });
  return found == entries.end() ? nullptr : &*found;
}

std::string CommandLine::suggestion(const std::string &name, const std::string &prefix) const {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry &entry : entries)
    names.push_back(entry.option.name);
  const auto closest = model::closestName(name, names);
  return closest ? fmt::format(" (did you mean '{}{}'?)", prefix, *closest) : "";
}

std::string CommandLine::help() const {
  std::string text = fmt::format("Usage: {} {}\n{}\n", command, synopsis, summary);
  std::string shownHeading;
  for (const Entry &entry : entries) {
    if (std::exchange(shownHeading, entry.heading) != entry.heading)
      text += "\n" + entry.heading + ":\n";
    text += helpLine(entry.option);
  }
  return text;
}

} // namespace rbt::tools
