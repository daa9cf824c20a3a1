// The HTML report is the fixed pages of html/ and data for them: data/index.js with the summary,
// and a script for each unit and source file, which is loaded when it is first shown. Browsers let
// a local page load scripts but not JSON. The pages put data only into text nodes.
#include "Writers.h"
#include "pages/Views.h"
#include "rbt/model/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::report {
namespace {

using namespace model;

constexpr std::pair<const char *, const char *> htmlAssets[] = {
#include "HtmlAssets.inc"
};

void makePrintable(Json &json) {
  if (json.is_string())
    json = printable(json.get_ref<const std::string &>());
  else if (json.is_structured())
    for (Json &item : json)
      makePrintable(item);
}

void writeData(const std::string &folder, const std::string &name, Json data) {
  makePrintable(data);
  writeAtomically(fmt::format("{}/data/{}.js", folder, name),
                  fmt::format("receive(\"{}\", {});\n", name, data.dump(-1, ' ', true)));
}

} // namespace

void writeHtml(const Results &results, const std::string &folder) {
  Views views(results);
  for (const auto &[number, unit] : llvm::enumerate(results.report.units))
    writeData(folder, fmt::format("unit{}", number), views.unitView(unit));
  Json index = views.overview();
  index["files"] = Json::array();
  // A file's goals can mention further files, which makes the list longer.
  for (std::size_t number = 0; number < views.fileCount(); ++number) {
    writeData(folder, fmt::format("file{}", number), views.fileView(number));
    index["files"].push_back(views.fileRow(number));
  }
  writeData(folder, "index", std::move(index));
  for (const auto &[name, content] : htmlAssets)
    writeAtomically(folder + "/" + name, content);
}

} // namespace rbt::report
