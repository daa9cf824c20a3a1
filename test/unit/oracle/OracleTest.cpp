// What the oracle says of its functions. lit compiles and runs them.
#include "rbt/oracle/Oracle.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace rbt::oracle {
namespace {

class Compiling : public testing::Test {
protected:
  std::size_t probesOf(const OracleFunction &function, model::ProbeKind kind) const {
    return std::ranges::count(function.probes, kind,
                              [&](model::ProbeId id) { return probes.probes[id].kind; });
  }

  const spec::Specification specification = spec::build({{"a.sofl", R"(
      var level: nat0;
      process add(x: int, unused: bool) r: int
      ext wr level
      pre x > 0
      post x < 9 and level = ~level + x and r = 0 or x >= 9 and level = ~level and r = 1
      end_process;)"}},
                                                        false);
  const spec::Process &process = specification.processes.front();
  model::ProbeTable probes;
  Oracle oracle{&probes};
};

TEST_F(Compiling, ACheckTakesOnlyTheValuesThatItReads) {
  std::vector<std::string> read;
  for (const Reading &reading : oracle.postcondition(process).parameters)
    read.push_back((reading.initial ? "~" : "") + reading.variable->name);
  std::ranges::sort(read);
  EXPECT_EQ(read, (std::vector<std::string>{"level", "r", "x", "~level"}));
}

TEST_F(Compiling, AdmissionHasAProbeForEachScenario) {
  const OracleFunction admission = oracle.admission(process);
  EXPECT_EQ(probesOf(admission, model::ProbeKind::Scenario), 2U);
  EXPECT_EQ(probesOf(admission, model::ProbeKind::PreFails), 1U);
}

TEST_F(Compiling, AFunctionIsDefinedOnce) {
  const std::string name = oracle.precondition(process).name;
  const std::size_t probeCount = probes.probes.size();
  EXPECT_NE(oracle.takeDefinitions().find(name), std::string::npos);
  EXPECT_EQ(oracle.precondition(process).name, name);
  EXPECT_EQ(oracle.takeDefinitions(), "");
  EXPECT_EQ(probes.probes.size(), probeCount);
}

TEST_F(Compiling, WhatAlwaysHoldsNeedsNoFunction) {
  const auto argument = [](const Reading &reading) { return reading.variable->name; };
  EXPECT_EQ(oracle.conformance(*process.inputs[0]).call(argument), "1");
  const OracleFunction isNatural = oracle.conformance(*specification.state[0]);
  EXPECT_EQ(isNatural.call(argument), isNatural.name + "(level)");
}

} // namespace
} // namespace rbt::oracle
