#include "Report.h"

#include "Commands.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::tools {

void addReportOptions(CommandLine &line, ReportOptions &options) {
  using report::Format;
  line.heading("The report");
  line.choice("format", "text is the default; html is a folder with an index.html", options.format,
              {{"text", Format::Text},
               {"json", Format::Json},
               {"html", Format::Html},
               {"lcov", Format::Lcov},
               {"cobertura", Format::Cobertura},
               {"junit", Format::Junit},
               {"sarif", Format::Sarif},
               {"markdown", Format::Markdown}});
  line.flag("brief", "leave out the tests and what they cover", options.brief);
  line.list("compare", "OUT", "show what was gained and lost since this run", options.baseline);
  line.add({"fail-under", "PERCENT",
            "exit with 3 when fewer goals are covered, infeasible or justified",
            [&](const std::string &text) {
              double percent = 0;
              if (!llvm::to_float(text, percent) || !(percent >= 0 && percent <= 100))
                throw BadValue{"a number from 0 to 100"};
              options.failUnder = percent;
            }});
}

int writeReport(const std::vector<std::string> &folders, const ReportOptions &options) {
  const report::Results results = report::loadResults(folders);
  fmt::print("{}", report::publish(results, options));
  if (options.format == report::Format::Html)
    fmt::print(stderr, "wrote {}/index.html\n", options.path);
  const auto shortfall =
      options.failUnder ? report::shortfall(results, *options.failUnder) : std::nullopt;
  if (shortfall)
    fmt::print(stderr, "{}\n", *shortfall);
  return shortfall ? 3 : 0;
}

int reportCommand(CommandLine &line) {
  ReportOptions options;
  addReportOptions(line, options);
  line.text("output", "PATH", "where the report goes (default: standard output)", options.path,
            'o');
  const std::vector<std::string> folders = line.parse(0);
  return writeReport(folders.empty() ? std::vector<std::string>{defaultOut} : folders, options);
}

} // namespace rbt::tools
