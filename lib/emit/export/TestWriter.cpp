#include "TestWriter.h"

#include "../code/Tidying.h"
#include "rbt/model/Literals.h"
#include "rbt/model/StoredValue.h"
#include "rbt/model/Thrown.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::emit {
namespace {

using model::Verdict;

/// The first purpose of a failure's witness is "KIND failure: CLAUSE". Empty for another test.
llvm::StringRef clauseOf(const model::Test &test) {
  return test.failure && !test.purposes.empty()
             ? llvm::StringRef(test.purposes.front()).split(" failure: ").second
             : "";
}

std::string meaningOfFailure(Showing showing) {
  if (showing == Showing::Always)
    return "Fails until the code is mended.";
  if (showing == Showing::OnlyInReplay)
    return "Has a fault that no sanitizer need notice, so it may pass. 'rbt replay' shows it.";
  return "Fails until the code is mended. Only a build with RBT_SANITIZE is sure to notice.";
}

/// `varying` is a function that the test calls and that depends on the machine, if there is one.
std::string meaningOfPass(const model::Test &test, bool expectsOutput, const std::string &varying) {
  if (test.verdict == Verdict::Passed)
    return "The contract judges the outcome.";
  if (test.verdict == Verdict::OutsidePre)
    return "Lies outside the precondition, so it only has to end cleanly.";
  if (!varying.empty())
    return "Only records that the call ends cleanly: its output may depend on " + varying + ".";
  if (expectsOutput)
    return "Only records today's output: no contract says that it is right.";
  return "Only records that the call ends cleanly today: no contract says what it should do.";
}

std::string headerOf(const model::Test &test, const std::string &meaning) {
  constexpr std::size_t mostPurposes = 6;
  std::string text;
  for (const std::string &purpose : llvm::ArrayRef(test.purposes).take_front(mostPurposes))
    text += model::commentOf(purpose) + "\n";
  if (test.purposes.size() > mostPurposes)
    text +=
        model::commentOf(fmt::format("and {} more goals", test.purposes.size() - mostPurposes)) +
        "\n";
  return text + model::commentOf(meaning) + "\n";
}

std::string expectingThrow(const Code &call, llvm::StringRef body, const std::string &type) {
  std::string text = "  const auto rbt_call = [] {\n";
  for (const llvm::StringRef line : llvm::split(body.rtrim('\n'), '\n'))
    text += "  " + line.str() + "\n";
  Code check(call.files, call.source);
  check.expect("EXPECT_TRUE", "rbt_call_throws({}, rbt_call)", model::stringLiteral(type));
  return text + "  };\n" + check.text();
}

std::string shortName(const model::Unit &unit, const model::Test &test) {
  const std::string prefix = model::identifierFrom(unit.name) + "_";
  const std::string name = model::identifierFrom(test.name);
  const bool keepsSense = name.starts_with(prefix) && !std::isdigit(name[prefix.size()]);
  return keepsSense ? name.substr(prefix.size()) : name;
}

} // namespace

model::Value inputOf(const model::ShapeTable &shapes, const model::Unit &unit,
                     const model::Test &test) {
  model::StoredValue input = model::readStored(shapes, unit.input, test.inputs);
  if (input.misfit.empty() && !input.absent.empty())
    input.misfit = "it has no value for " + input.absent.front();
  if (!input.misfit.empty())
    throw Unsupported("it no longer fits, since " + input.misfit + "; repeat 'rbt run'");
  return std::move(input.value);
}

Showing showingOf(const model::Test &test, const std::vector<model::Test> &tests) {
  // A failing test that is no witness has the cause of some test that is.
  const auto mayHaveCause = [&](llvm::StringRef start) {
    return clauseOf(test).empty() ? llvm::any_of(tests,
                                                 [&](const model::Test &other) {
                                                   return other.failure == test.failure &&
                                                          clauseOf(other).starts_with(start);
                                                 })
                                  : clauseOf(test).starts_with(start);
  };
  if (test.failure != model::FailureKind::Memory && test.failure != model::FailureKind::Undefined)
    return Showing::Always;
  if (clauseOf(test) == "torn read")
    return Showing::Always;
  if (llvm::any_of(std::array{"use of an unset value", "missing result", "buffer overflow"},
                   mayHaveCause))
    return Showing::OnlyInReplay;
  return mayHaveCause("memory leak") ? Showing::UnderLeakSanitizer : Showing::UnderSanitizers;
}

std::string WrittenTest::text() const {
  return fmt::format("\n{}RBT_TEST({}, {}) {{\n{}}}\n", comment, suite, name, body);
}

TestWriter::TestWriter(GeneratedFiles &files, const SourceTree &tree) : files(files), tree(tree) {
  std::set<std::string> taken;
  for (const model::Unit &unit : files.plan.table.units) {
    std::string &name = suites[unit.name] = model::identifierFrom(unit.name);
    for (unsigned number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}_{}", model::identifierFrom(unit.name), number);
  }
}

Recording TestWriter::recordingOf(const model::Unit &unit, const TestProgram &program,
                                  const model::Test &test) {
  const llvm::Regex dateOrTime("[A-Z][a-z]{2} [ 0-9][0-9] [0-9]{4}|[0-9]{2}:[0-9]{2}:[0-9]{2}");
  if (model::thrownBy(test) || model::exitedWith(test) || model::jumpedWith(test))
    return {.value = model::simplestValue(files.plan.table.shapes, unit.output),
            .jumpValue = model::jumpedWith(test)};
  const model::StoredValue output =
      model::readStored(files.plan.table.shapes, unit.output, test.outputs);
  if (!output.misfit.empty())
    throw Unsupported("its output no longer fits, since " + output.misfit + "; repeat 'rbt run'");
  Recording recording{output.value};
  for (const auto &[name, json] : model::show(files.plan.table.shapes, unit.output, output.value))
    if (!llvm::is_contained(output.absent, name) && !tree.isMentionedIn(json) &&
        !(dateOrTime.match(json) && program.usesTimeOfBuild))
      recording.stableFields.insert(name);
  return recording;
}

WrittenTest TestWriter::write(const model::Unit &unit, const model::Test &test,
                              const std::vector<model::Test> &tests) {
  const TestProgram &program = programOf(files.plan, unit);
  const model::Value input = inputOf(files.plan.table.shapes, unit, test);
  const auto thrown = model::thrownBy(test);
  const auto status = model::exitedWith(test);
  const bool endsEarly = thrown || status || model::jumpedWith(test);
  const std::string varying =
      program.varyingCall ? files.program.functions[*program.varyingCall].name : "";
  if (!varying.empty() && endsEarly)
    throw Unsupported("how it ends may depend on " + varying);
  // Where a contract leaves the outcome open, a mended program may change it.
  std::optional<Recording> recording;
  if (test.verdict == Verdict::Recorded && unit.process.empty() && varying.empty())
    recording = recordingOf(unit, program, test);
  const Showing showing = showingOf(test, tests);

  Code code(files, program.source);
  code.prefersLiterals = files.standAlone && !test.failure;
  if (!test.known.empty())
    code.line("rbt_skip({});", model::stringLiteral("a known failure: " + test.known));
  if (test.verdict == Verdict::OutsidePre)
    code.line("rbt_mode |= RBT_OUTSIDE_PRE;");
  if (status)
    code.line("rbt_expect_exit({});", *status);
  if (showing == Showing::UnderLeakSanitizer)
    code.line("rbt_watch_for_leaks();");
  writeProgram(code, unit, program, Datum(input), recording ? &*recording : nullptr);
  if (showing == Showing::UnderLeakSanitizer)
    code.line("rbt_expect_no_leak();");

  const bool expectsOutput = endsEarly || (recording && !recording->stableFields.empty());
  const std::string meaning = test.verdict == Verdict::Failed
                                  ? meaningOfFailure(showing)
                                  : meaningOfPass(test, expectsOutput, varying);
  std::string body = code.text();
  if (files.standAlone)
    body = withoutUnusedVariables(
        test.failure ? body : tidied(body, code.isCxx() || endsEarly, /*isExportedTest=*/true));
  // The top of a file of such tests says what they are, and their names what they are for.
  const bool speaksForItself = files.standAlone && recording;
  return {suites.at(unit.name), shortName(unit, test),
          speaksForItself ? "" : headerOf(test, meaning),
          thrown ? expectingThrow(code, body, *thrown) : body};
}

} // namespace rbt::emit
