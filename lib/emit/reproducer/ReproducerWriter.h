// The text of one reproducer.
#pragma once

#include "../Program.h"
#include "Commands.h"
#include "Helpers.h"

namespace rbt::emit {

class ReproducerWriter {
public:
  ReproducerWriter(const model::Program &program, const Plan &plan, const ReproducerLimits &limits)
      : program(program), plan(plan), limits(limits), tree(program), commands(program, tree) {}

  /// The comment at the top of each has it.
  static constexpr std::string_view signature = "Written by rbt, from its test ";

  struct File {
    std::string name;
    std::string text;
  };
  /// `name` is that of the program, and `test` the failure's witness. Throws Unsupported.
  File write(const std::string &name, std::size_t unitIndex, const model::Failure &failure,
             const model::Test &test) const;

private:
  std::set<std::string> wrappableSymbols() const;
  bool isIncludedBy(const std::string &header, const std::set<model::SourceId> &sources) const;
  std::string commentOn(const model::Failure &failure, const model::Unit &unit,
                        const ReproducerBuild &build) const;

  const model::Program &program;
  const Plan &plan;
  const ReproducerLimits limits;
  const SourceTree tree;
  const ReproducerCommands commands;
  const Helpers helpers;
};

} // namespace rbt::emit
