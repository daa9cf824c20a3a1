// The words that every format uses for the same thing.
#pragma once

#include "rbt/report/Results.h"

#include <string>
#include <string_view>
#include <vector>

namespace rbt::report {

/// Valid UTF-8 that no terminal or XML parser acts on: a byte that is no character, or is part of
/// a control other than tab and newline, becomes \xNN.
std::string printable(std::string_view bytes);

/// Cut between characters, with dots, if it has more bytes than that.
std::string abridged(std::string text, std::size_t widest = 160);

/// Relative to the working directory, if it lies under it.
std::string shortPath(const std::string &path);

/// "src/step.c:3"
std::string shortPlace(const model::Place &place);

/// "1 test", "2 tests"
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});

/// `x = 1, s = "a"`
std::string describe(const std::vector<model::ShownValue> &values);

/// "branch x <= 0 is true"
std::string describe(const model::Goal &goal);

/// "postcondition: result > 0"
std::string describe(const model::Failure &failure);

/// "defensive: ..."
std::string describe(const model::Gap &gap);
std::string describe(const model::Assumption &assumption);
std::string describe(const model::OperationCounts &counts);
std::string describe(model::Operation::Status status);
/// Each once. One that several units reach is safe only if it is so for all of them.
std::vector<model::Operation> operationsOf(const model::Report &report);

/// The number, unless there are too many to count.
std::string totalOf(const model::SequenceCounts &sequences);

/// "72 sequences: 60 passed, 2 failed, 10 inconclusive"
std::string describeSequences(const model::UnitReport &unit);

/// "failed", "met", "open", "skipped" or "internal".
std::string resultOf(const model::UnitReport &unit);

/// The same, with any reason why it is not met.
std::string describeResult(const model::UnitReport &unit);

/// One line of an explanation: "inputs" and "x = 1".
struct Fact {
  std::string name;
  std::string text;
};

/// What is known of a goal beyond its status: nearest miss, proof, justification, covering unit.
std::vector<Fact> explain(const model::Goal &goal);

/// A failure's inputs, actual values, steps and stack, and the ways to repeat it.
std::vector<Fact> explain(const Results &results, const model::UnitReport &unit,
                          const model::Failure &failure);

/// "name: text", a line each.
std::string toLines(const std::vector<Fact> &facts, std::string_view indent = {});

std::string replayCommand(const Results &results, const model::UnitReport &unit,
                          const std::string &test);

/// One sentence on the whole run.
std::string verdictOf(const Results &results);

} // namespace rbt::report
