// The steps that only a law has.
#pragma once

#include "Terms.h"

namespace rbt::emit {

class LawWriter {
public:
  LawWriter(Code &code, const TestProgram &program, const State &state)
      : code(code), program(program), state(state), values(state) {}

  /// It comes before the program's start, if that is to be taken again.
  void saveStart();
  void assume(const step::Assume &step, Datum &input);
  /// `start` writes the program's start once more.
  void compare(const step::Compare &step, Datum &input, const std::function<void()> &start);

private:
  void startAgain(const step::Compare &step, const std::function<void()> &start);
  std::vector<std::string> readCompared(const step::Compare &step, const std::string &side);
  void requireAgreement(const step::Compare &step, const std::vector<std::string> &left,
                        const std::vector<std::string> &right);

  Code &code;
  const TestProgram &program;
  const State &state;
  Values values;
  /// The variables that have the state at the start, and in a target the start of the input.
  std::map<const spec::Variable *, std::string> initial;
  std::string first;
};

} // namespace rbt::emit
