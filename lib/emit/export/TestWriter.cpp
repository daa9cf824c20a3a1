#include "TestWriter.h"

#include "../harness/Literals.h"
#include "rbt/model/Thrown.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::Verdict;

/// What a pass or a failure of the test means.
std::string_view meaningOf(const model::Test &test, const Recording *recording) {
  if (test.failure == model::FailureKind::Memory || test.failure == model::FailureKind::Undefined)
    return "Fails until the code is mended. Only a build with RBT_SANITIZE is sure to notice.";
  if (test.verdict == Verdict::Failed)
    return "Fails until the code is mended.";
  if (test.verdict == Verdict::Passed)
    return "The contract judges the outcome.";
  if (test.verdict == Verdict::OutsidePre)
    return "Lies outside the precondition, so it only has to end cleanly.";
  if (recording && !recording->stableFields.empty())
    return "Only records today's output: no contract says that it is right.";
  return "Only records that the call ends cleanly today: no contract says what it should do.";
}

std::string headerOf(const model::Test &test, const Recording *recording) {
  constexpr std::size_t mostPurposes = 6;
  std::string text;
  for (const std::string &purpose : llvm::ArrayRef(test.purposes).take_front(mostPurposes))
    text += commentOf(purpose) + "\n";
  if (test.purposes.size() > mostPurposes)
    text += commentOf(fmt::format("and {} more goals", test.purposes.size() - mostPurposes)) + "\n";
  return text + commentOf(meaningOf(test, recording)) + "\n";
}

std::string expectingThrow(llvm::StringRef body, const std::string &type) {
  std::string text = "  const auto rbt_call = [] {\n";
  for (const llvm::StringRef line : llvm::split(body.rtrim('\n'), '\n'))
    text += "  " + line.str() + "\n";
  return text +
         fmt::format("  }};\n  EXPECT_TRUE(rbt_throws({}, rbt_call));\n", stringLiteral(type));
}

std::string shortName(const model::Unit &unit, const model::Test &test) {
  const std::string prefix = identifierFrom(unit.name) + "_";
  const std::string name = identifierFrom(test.name);
  const bool keepsSense = name.starts_with(prefix) && !std::isdigit(name[prefix.size()]);
  return keepsSense ? name.substr(prefix.size()) : name;
}

} // namespace

const std::string &TestWriter::suiteOf(const model::Unit &unit) {
  if (const auto known = suites.find(unit.name); known != suites.end())
    return known->second;
  std::string name = identifierFrom(unit.name);
  if (llvm::is_contained(llvm::make_second_range(suites), name))
    name += fmt::format("_{}", suites.size());
  return suites[unit.name] = name;
}

void TestWriter::write(const model::Unit &unit, const Driver &driver, const model::Test &test) {
  const model::Value input = model::fromShown(shapes, unit.input, test.inputs);
  // Where a contract leaves the outcome open, a mended program may change it.
  const bool records = test.verdict == Verdict::Recorded && unit.process.empty();
  Recording recording{model::fromShown(shapes, unit.output, test.outputs), {}};
  for (const model::ShownValue &output : test.outputs)
    recording.stableFields.insert(output.name);
  const Recording *expected = records ? &recording : nullptr;

  Code code(files, driver.source);
  if (test.verdict == Verdict::OutsidePre)
    code.line("rbt_mode |= RBT_OUTSIDE_PRE;");
  driver.write(code, Datum(input), expected);
  const auto thrown = model::thrownBy(test);
  const std::string body = thrown ? expectingThrow(code.text(), *thrown) : code.text();

  const bool leavesNoTrace = records && !unit.changesStatics && unit.stubs.empty() &&
                             unit.notes.empty() && files.program.specifications.empty();
  const bool isOrdinary = format == ExportFormat::GoogleTest && code.isCxx() && leavesNoTrace;
  files.add(driver.source, fmt::format("\n{}{}({}, {}) {{\n{}}}\n", headerOf(test, expected),
                                       isOrdinary ? "TEST" : "RBT_TEST", suiteOf(unit),
                                       shortName(unit, test), body));
}

} // namespace rbt::emit
