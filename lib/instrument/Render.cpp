// From edits to text.
#include "rbt/instrument/Instrument.h"

#include "link/Numbering.h"

namespace rbt::instrument {
namespace {

std::string hookCode(const Edit &edit, const std::string &body, const Hooks &hooks) {
  const bool atEntry = edit.line == 0;
  const std::map<std::string, std::string> &chosen =
      atEntry ? hooks.atEntry : hooks.betweenStatements;
  const auto found = chosen.find(body);
  if (found == chosen.end())
    return "";
  std::string code = atEntry ? found->second : "(void)(" + found->second + "),";
  replaceAll(code, "RBT_LINE", std::to_string(edit.line));
  // The user's lines keep their numbers.
  replaceAll(code, "\n", " ");
  return code;
}

} // namespace

std::string render(const InstrumentedFile &file, const Hooks &hooks) {
  std::string text;
  std::size_t copied = 0;
  for (const Edit &edit : file.edits) {
    if (edit.offset > copied)
      text.append(file.expanded, copied, edit.offset - copied);
    copied = std::max<std::size_t>(copied, edit.offset + edit.removed);
    std::string inserted = edit.text;
    if (llvm::StringRef(inserted).contains("@H")) {
      replaceAll(inserted, "@H", hookCode(edit, file.bodyKeys[edit.body], hooks));
    } else if (llvm::StringRef(inserted).contains("@C")) {
      const auto check = hooks.atAnnotations.find({file.bodyKeys[edit.body], edit.line});
      replaceAll(inserted, "@C", check == hooks.atAnnotations.end() ? "(void)0" : check->second);
    }
    text += inserted;
  }
  return text.append(file.expanded, copied);
}

} // namespace rbt::instrument
