#include "Xml.h"

#include "Wording.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace rbt::report {

std::string xmlText(std::string_view bytes) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::printHTMLEscaped(printable(bytes), stream);
  return text;
}

std::string xmlElement(const char *name, const XmlAttributes &attributes,
                       const std::string &content) {
  std::string opening = name;
  for (const auto &[key, value] : attributes)
    opening += fmt::format(" {}=\"{}\"", key, xmlText(value));
  if (content.empty())
    return "<" + opening + "/>\n";
  return fmt::format("<{}>{}{}</{}>\n", opening, content.starts_with('<') ? "\n" : "", content,
                     name);
}

} // namespace rbt::report
