// The settings file: a JSON object whose keys are the long options, "sources" and "flags".
#include "CommandLine.h"

#include "rbt/model/Json.h"

#include <fmt/format.h>

namespace rbt::tools {
namespace {

/// A setting as the words that the command line would give.
std::vector<std::string> settingWords(const model::Json &setting) {
  std::vector<std::string> words;
  for (const model::Json &item : setting.is_array() ? setting : model::Json::array({setting})) {
    if (!item.is_string() && !item.is_number())
      throw BadValue{"a string, a number or a list of them"};
    words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  return words;
}

void applySetting(const Option &option, const model::Json &setting) {
  if (!option.value.empty()) {
    for (const std::string &word : settingWords(setting))
      option.set(word);
  } else if (!setting.is_boolean()) {
    throw BadValue{"true or false"};
  } else if (setting.get<bool>()) {
    option.set("");
  }
}

} // namespace

void CommandLine::readSettings(const std::string &path, Operands &operands) {
  const auto read = [&](const std::string &key, const model::Json &setting) {
    if (key == "sources" || key == "flags") {
      std::vector<std::string> &words = key == "sources" ? operands.words : operands.passedOn;
      if (words.empty())
        words = settingWords(setting);
    } else if (const Entry *entry = find(key)) {
      if (!entry->given)
        applySetting(entry->option, setting);
    } else {
      throw model::InputError({path},
                              fmt::format("unknown setting \"{}\"{}", key, suggestion(key, "")));
    }
  };
  const model::Json settings = model::parseJsonFile(path);
  if (!settings.is_object())
    throw model::InputError({path}, R"(expected an object, such as {"database": "build"})");
  for (const auto &[key, setting] : settings.items())
    try {
      // "format" is the file's version, as in all of rbt's files, so --format has another key.
      if (key != "format")
        read(key == "report-format" ? "format" : key, setting);
      else if (setting != model::formatVersion)
        throw BadValue{fmt::format("this file's version, {} (--format is \"report-format\")",
                                   model::formatVersion)};
    } catch (const BadValue &bad) {
      throw model::InputError(
          {path}, fmt::format("\"{}\" takes {}{}", key, bad.wanted,
                              setting.is_structured() ? "" : ", not " + model::dump(setting)));
    }
}

} // namespace rbt::tools
