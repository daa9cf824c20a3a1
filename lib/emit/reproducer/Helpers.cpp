#include "Helpers.h"

#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

namespace rbt::emit {
namespace {

/// What a section puts in its name's place, if that is all that it does.
std::optional<std::string> standInOf(const std::string &name, llvm::StringRef text) {
  if (!text.consume_front("#define " + name) || text.starts_with("(") || text.trim().contains('\n'))
    return std::nullopt;
  return text.trim().str();
}

void addNames(std::set<std::string> &names, llvm::StringRef text) {
  for (const llvm::StringRef token : tokensOf(text))
    if (isName(token))
      names.insert(token.str());
}

std::string withPlainNames(const std::string &code,
                           const std::function<bool(const std::string &)> &isTaken) {
  std::set<std::string> names;
  addNames(names, code);
  Renaming plain;
  for (const std::string &name : names)
    if (const std::string rest = name.substr(std::min<std::size_t>(name.size(), 4));
        llvm::StringRef(name).starts_with_insensitive("rbt_") && isName(rest) &&
        !names.contains(rest) && !isTaken(rest))
      plain[name] = rest;
  return renamed(code, plain);
}

} // namespace

Helpers::Helpers() {
  const std::string file = model::readText(model::runtimeFolder() + "/reproducer/helpers.h");
  for (llvm::StringRef line : llvm::split(file, '\n'))
    if (line.consume_front("/* == "))
      sections.push_back(
          {line.split(' ').first.str(), line.split(" with ").second.split(' ').first.str()});
    else if (!sections.empty() && line.starts_with("#include "))
      sections.back().includes.push_back(line.str() + "\n");
    else if (!sections.empty() && !line.empty())
      sections.back().text += line.str() + "\n";
}

Helpers::Completed
Helpers::complete(const std::string &code, const std::set<std::string> &wrappable, bool isCxx,
                  const std::function<bool(const std::string &)> &isTaken) const {
  std::set<std::string> used;
  addNames(used, code);
  std::vector<std::string> wrapped;
  for (const Section &section : sections)
    if (llvm::StringRef symbol = section.name; symbol.consume_front("__wrap_") &&
                                               used.contains(section.trigger) &&
                                               wrappable.contains(symbol.str())) {
      wrapped.push_back(symbol.str());
      used.insert(section.name);
    }
  std::set<std::string> includes;
  std::string text = code;
  // A section uses only those before it.
  for (const Section &section : llvm::reverse(sections)) {
    if (!used.contains(section.name))
      continue;
    addNames(used, section.text);
    includes.insert(section.includes.begin(), section.includes.end());
    if (const auto standIn = standInOf(section.name, section.text))
      text = renamed(text, {{section.name, *standIn}});
    else if (isCxx && !section.trigger.empty())
      text = "\nextern \"C\" {\n" + section.text + "}\n" + text;
    else
      text = "\n" + section.text + text;
  }
  return {llvm::join(includes, ""), withPlainNames(text, isTaken), std::move(wrapped)};
}

} // namespace rbt::emit
