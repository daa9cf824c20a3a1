// A draft as its user reads it.
#pragma once

#include "Scenarios.h"

namespace rbt::draft {

/// What is known of one function.
struct Subject {
  Signature signature;
  std::string unit;
  std::vector<Term> terms;
  /// What rbt obeyed in the run, though no contract can say it.
  std::vector<std::string> remarks;
  Samples samples;
  std::vector<Scenario> scenarios;
  /// The clauses that an attack has broken.
  std::set<std::string> refuted;
  /// Its guards must leave out the inputs whose results no type can hold.
  bool needsRanges = false;
  /// Why it gets no process, or else empty.
  std::string obstacle;
};

struct DraftText {
  struct Line {
    Subject *subject = nullptr;
    /// Empty unless the line is a defining condition.
    std::string clause;
    std::size_t scenario = 0;
  };
  std::string text;
  /// From line 1.
  std::vector<Line> lines;
};

/// Processes that only list the terms.
DraftText probeText(std::deque<Subject> &subjects);
DraftText draftText(std::deque<Subject> &subjects);

} // namespace rbt::draft
