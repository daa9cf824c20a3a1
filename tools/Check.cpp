#include "Commands.h"
#include "Effort.h"
#include "Terminal.h"

#include "rbt/plan/Planning.h"
#include "rbt/solve/Confidence.h"
#include "rbt/spec/SourceLines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::tools {
namespace {

using model::Severity;
using solve::AbstractTest;

class CheckPrinter {
public:
  CheckPrinter(const spec::Specification &specification,
               const std::vector<model::SpecificationFile> &files, unsigned effort)
      : specification(specification), files(files), checker(specification, {.level = effort}) {}

  /// Whether the specification has no fault.
  bool print(bool withTrees) {
    printFindings(checker.checkDeclarations());
    std::size_t processes = 0;
    std::size_t scenarios = 0;
    for (const spec::Process &process : specification.processes) {
      if (process.isImplicit)
        continue;
      ++processes;
      scenarios += process.scenarios.size();
      printScenarios(process);
      if (withTrees)
        printTree(process);
      printFindings(checker.checkProcess(process));
      fmt::print("\n");
      std::fflush(stdout);
    }
    for (const spec::Schema &schema : specification.schemas)
      printSchema(schema);
    for (const spec::Law &law : specification.laws)
      fmt::print("law {}\n", law.name);
    fmt::print("{} process{}, {}: {}, {}{}\n", processes, processes == 1 ? "" : "es",
               counted(scenarios, "scenario"), counted(counts[Severity::Error], "error"),
               counted(counts[Severity::Warning], "warning"),
               counts[Severity::Note] == 0
                   ? ""
                   : ", " + counted(counts[Severity::Note], "condition") + " not proved");
    return counts[Severity::Error] == 0;
  }

private:
  static void printScenarios(const spec::Process &process) {
    fmt::print("process {}: {}", process.name, counted(process.scenarios.size(), "scenario"));
    if (!process.partitions.empty())
      fmt::print(", {}", counted(process.partitions.size(), "partition"));
    fmt::print("\n  pre  {}\n", process.pre->text);
    for (const auto &[index, scenario] : llvm::enumerate(process.scenarios))
      fmt::print("  {:<4} {}when {}\n       then {}\n", index + 1,
                 scenario.name.empty() ? "" : scenario.name + ": ", scenario.guard->text,
                 scenario.defining->text);
    std::vector<std::string> untyped;
    for (const spec::Variable *input : process.inputs)
      if (input->type->is(spec::TypeKind::Unknown))
        untyped.push_back(input->name);
    if (!untyped.empty())
      fmt::print("  note: without the sources, whole numbers are assumed for {}\n",
                 fmt::join(untyped, ", "));
    if (!process.memory.obstacle.empty())
      fmt::print("  note: {}\n", process.memory.obstacle);
    for (const std::string &note : process.notes)
      fmt::print("  note: {}\n", note);
  }

  void printTree(const spec::Process &process) {
    leaves.clear();
    fmt::print("  tree\n");
    printChildren(process, process.tree, {}, "");
    const std::size_t open =
        leaves[AbstractTest::Kind::NoneWithinBound] + leaves[AbstractTest::Kind::Unknown];
    fmt::print("  {}, {} pruned{}\n", counted(leaves[AbstractTest::Kind::Found], "abstract test"),
               leaves[AbstractTest::Kind::Impossible],
               open ? fmt::format(", {} undecided", open) : "");
  }

  void printChildren(const spec::Process &process, const spec::PartitionNode &parent,
                     std::vector<spec::ExprPtr> conditions, const std::string &parentNumber) {
    const std::string indent(4 + 2 * conditions.size(), ' ');
    conditions.emplace_back();
    for (const auto &[index, node] : llvm::enumerate(parent.children)) {
      if (!parentNumber.empty() && (index == 0 || parent.children[index - 1].tactic != node.tactic))
        fmt::print("{}by {}\n", indent, node.tactic);
      conditions.back() = node.condition;
      const std::string number = parentNumber + std::to_string(index + 1);
      fmt::print("{}{} {}\n", indent, number, node.condition->text);
      const AbstractTest test = checker.findTest(process, conditions);
      if (!node.children.empty() && test.kind != AbstractTest::Kind::Impossible) {
        printChildren(process, node, conditions, number + ".");
        continue;
      }
      ++leaves[test.kind];
      fmt::print("{}  {}: {}\n", indent,
                 test.kind == AbstractTest::Kind::Found        ? "test"
                 : test.kind == AbstractTest::Kind::Impossible ? "pruned"
                                                               : "no test",
                 test.text);
    }
  }

  static void printSchema(const spec::Schema &schema) {
    fmt::print("schema {}: {} sequence{} of up to {}{}\n", schema.name, spec::exactCount(schema),
               schema.count() == 1 ? "" : "s", counted(schema.longest, "call"),
               schema.hasFreeArguments() ? ", with values to choose" : "");
  }

  void printFindings(const std::vector<solve::Finding> &findings) {
    for (const auto &[severity, place, code, message, evidence] : findings) {
      ++counts[severity];
      if (severity == Severity::Note)
        fmt::print("{}", model::render({severity, place, message + ": " + evidence}));
      else
        fmt::print("{}  {}\n",
                   model::render({severity, place, message + " [" + code + "]",
                                  spec::sourceLineAt(files, place)}),
                   evidence);
    }
  }

  const spec::Specification &specification;
  const std::vector<model::SpecificationFile> &files;
  solve::ConfidenceChecker checker;
  std::map<Severity, std::size_t> counts;
  std::map<AbstractTest::Kind, std::size_t> leaves;
};

void printStrength(const draft::Strength &strength) {
  using Status = model::Mutant::Status;
  if (!strength.obstacle.empty())
    return fmt::print("{}: no mutant was tried: {}\n", strength.unit, strength.obstacle);
  const std::vector<model::Mutant> &mutants = strength.mutants;
  const auto passes = [](const model::Mutant &mutant) { return !mutant.difference.empty(); };
  const std::size_t killed = std::ranges::count(mutants, Status::Killed, &model::Mutant::status);
  const std::size_t unreached = std::ranges::count(mutants, Status::NotRun, &model::Mutant::status);
  const std::size_t passed = llvm::count_if(mutants, passes);
  fmt::print(
      "{}: fails on {} of {} that change what it does; {} showed no change, {} not reached\n",
      strength.unit, killed, counted(killed + passed, "mutant"),
      mutants.size() - killed - passed - unreached, unreached);
  for (const model::Mutant &mutant : llvm::make_filter_range(mutants, passes)) {
    std::vector<std::string> inputs;
    for (const auto &[name, json] : mutant.inputs)
      inputs.push_back(name + " = " + json);
    fmt::print("  {}: lets through {}\n    with {}\n    {}\n", model::toString(mutant.place),
               mutant.after.empty() ? fmt::format("dropping `{}`", mutant.before)
                                    : fmt::format("`{}` for `{}`", mutant.after, mutant.before),
               inputs.empty() ? "no input" : fmt::format("{}", fmt::join(inputs, ", ")),
               mutant.difference);
  }
}

bool isProgramSource(const std::string &path) {
  return llvm::is_contained({".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx"},
                            llvm::StringRef(llvm::sys::path::extension(path).lower()));
}

} // namespace

int checkCommand(CommandLine &line) {
  prepare::Options options;
  bool withTrees = false;
  unsigned effort = 1;
  line.text("database", "DB",
            "a compile_commands.json or its folder; with it or a SOURCE, types and constants come "
            "from the program, and ACSL contracts are checked too",
            options.database, 'p');
  line.flag("tree", "print each tactics tree, with an abstract test for each leaf", withTrees);
  line.choice("tactics",
              "partition inputs as the contracts declare (default), or by the standard tactics too",
              options.settings.automaticTactics, {{"declared", false}, {"auto", true}});
  line.add({"effort", "N",
            "from 0 to 4; each step doubles the size bound and gives the solver eight times the "
            "work (default 1)",
            [&](const std::string &text) { effort = wholeNumber(text, 0, 4); }});
  bool withMutants = false;
  draft::Effort forMutants;
  line.heading("How strong the contracts are");
  line.flag(
      "mutants",
      "build the program, and show the mutants of each function that its contract lets through",
      withMutants);
  addEffortOptions(line, forMutants);
  line.list("link", "FLAGS", "libraries and linker flags, such as -lz", options.linkFlags);
  line.list("stub", "NAME", "replace a defined function with a stub", options.settings.stubs);
  line.number("jobs", "N", "work on N things at once (default: one for each core)", options.jobs,
              1);
  Operands operands = line.parseWithFlags();
  for (const std::string &path : operands.words)
    (isProgramSource(path) ? options.sources : options.specifications).push_back(path);
  options.compileFlags = std::move(operands.passedOn);
  const bool hasProgram = !options.sources.empty() || !options.database.empty();
  if (!hasProgram && options.specifications.empty())
    throw line.usageError("name the specification files");
  if (withMutants && !hasProgram)
    throw line.usageError("--mutants needs the code: name the sources, or give -p");

  model::Program program;
  if (hasProgram)
    program = prepare::readProgram(options);
  else
    program.specifications = spec::readFiles(options.specifications);
  const spec::Specification specification =
      hasProgram ? plan::specify(program)
                 : spec::build(program.specifications, options.settings.automaticTactics);
  printDiagnostics(specification.warnings);
  const bool isSound = CheckPrinter(specification, program.specifications, effort).print(withTrees);
  std::vector<draft::Strength> strengths;
  if (withMutants)
    withScratch(forMutants, [&](const draft::Effort &given) {
      strengths = draft::measureStrength(options, given);
    });
  llvm::for_each(strengths, printStrength);
  return isSound ? 0 : 1;
}

} // namespace rbt::tools
