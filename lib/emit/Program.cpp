
#include "Program.h"
#include "acsl/Claims.h"
#include "calls/Contracts.h"
#include "calls/SetUpCalls.h"
#include "sequences/Law.h"
#include "sequences/Steps.h"
#include "stubs/Devices.h"
#include "stubs/Stubs.h"
#include "values/Values.h"

namespace rbt::emit {
namespace {

class ProgramWriter {
public:
  ProgramWriter(Code &code, const model::Unit &unit, const TestProgram &program, Datum input,
                const Recording *recording)
      : code(code), unit(unit), program(program), whole(input), input(input), recording(recording),
        state(unit, program), law(code, program, state) {}

  void write() {
    if (program.restored)
      law.saveStart();
    take(program.start);
    take(program.steps);
  }

  void operator()(const step::LoadStub &step) {
    loadStub(code, *code.files.plan.stubOf(step.function), input.next());
  }

  void operator()(const step::SetClock &) {
    Datum clock = input.next();
    if (isDefault(clock, {0, {{1}, {}}}))
      return;
    code.line("rbt_set_clock({});", clock.next().signedNumber());
    const Datum steps = clock.next();
    steps.forEach(code, steps.length(code), [&](const std::string &, Datum step) {
      code.line("rbt_add_clock_step({});", step.signedNumber());
    });
  }

  void operator()(const step::SetEnvironment &) {
    const Datum variables = input.next();
    code.line("rbt_clear_environment();");
    variables.forEach(code, variables.length(code), [&](const std::string &, Datum each) {
      each.choose(code, 2, [&](std::size_t isSet, Datum value) {
        code.line("rbt_add_variable({});", isSet ? defineBytes(code, value) : "0, 0");
      });
    });
  }

  void operator()(const step::SetId &step) {
    if (const Datum id = input.next(); step.id != "RBT_PROCESS" || !isDefault(id, {1}))
      code.line("rbt_set_id({}, {});", step.id, id.signedNumber());
  }

  void operator()(const step::MapMemory &step) {
    const Datum datum = input.next();
    const std::string memory = code.fresh("registers");
    code.line("unsigned *{} = (unsigned *)rbt_map_memory({:#x}, {});", memory, step.region.address,
              step.region.bytes);
    datum.forEach(code, datum.length(code), [&](const std::string &index, Datum value) {
      if (!value.value() || value.value()->word)
        code.line("{}[{}] = {};", memory, index,
                  value.value() ? fmt::format("{:#x}", value.value()->word) : "*rbt_input++");
    });
  }

  void operator()(const step::LoadReads &) { loadReads(code, input.next()); }
  void operator()(const step::HoldRegisters &) { code.line("rbt_hold_registers();"); }

  void operator()(const step::SetStandardInput &step) {
    const Datum bytes = input.next();
    if (isDefault(bytes, {}))
      return;
    code.line("rbt_set_stdin({});", defineBytes(code, bytes));
    if (step.cin)
      code.inSource(*step.cin, "clear_cin", [](Code &there) { there.line("std::cin.clear();"); });
  }

  void operator()(const step::SetGlobal &step) {
    const model::Global &global = code.program().globals[step.global];
    const auto set = [&](std::size_t isSet, Datum value) {
      if (isSet)
        code.inSource(global.source, "set_" + global.name,
                      [&](Code &there) { fill(there, *step.recipe, global.name, value); });
    };
    if (step.mayKeep)
      input.next().choose(code, 2, set);
    else
      set(1, input.next());
  }

  void operator()(const step::Blame &step) {
    if (!code.exporting())
      code.line("rbt_blamed = {};",
                step.function ? std::to_string(*step.function) : "RBT_ANY_FUNCTION");
  }

  void operator()(const step::MakeObject &step) {
    const model::Value nothing;
    const Datum datum = step.isInput ? input.next() : Datum(nothing);
    object = step.isDeleted
                 ? dereferenced(create(code, *step.recipe, "object", datum, Storage::New))
                 : define(code, *step.recipe, "object", datum);
  }

  void operator()(const step::Invoke &step) {
    if (step.call->purpose == Call::Purpose::Test)
      return writeTestedCall(code, unit, *step.call, object, input, recording);
    code.inSource(code.function(step.call->function).source, "initialise",
                  [&](Code &there) { writeSetUpCall(there, *step.call, "", input.next()); });
  }

  void operator()(const step::Repeat &step) {
    if (step.calls->purpose == Call::Purpose::Sequence)
      writeSchema(code, state, *step.calls, input.next());
    else if (step.calls->purpose == Call::Purpose::History)
      writeHistory(code, *step.calls, object, input.next(), recording);
    else
      writeSetUpCalls(code, *step.calls, "", input.next());
  }

  void operator()(const step::StartSharedObjects &) {
    includeRuntime(code);
    state.objects.begin(code, input);
  }

  void operator()(const step::BuildState &step) {
    step.isInput ? state.build(code, input) : state.buildObjects(code);
  }
  void operator()(const step::SetUp &step) { state.setUp(code, *step.call); }

  void operator()(const step::TearDownLater &step) {
    defineOnce(code.files, program.source, step.name, [&](Code &body) {
      state.tearDown(body, *step.call);
      return fmt::format("static void {}(void *rbt_nothing)", step.name);
    });
    code.line("rbt_defer({}, 0);", step.name);
  }

  void operator()(const step::Assume &step) { law.assume(step, input); }

  void operator()(const step::Compare &step) {
    law.compare(step, input, [&] {
      const Datum rest = std::exchange(input, whole);
      take(program.start);
      input = rest;
    });
  }

private:
  /// Whether an exported test need not say it, since it starts so.
  bool isDefault(Datum datum, const model::Value &start) const {
    return code.prefersLiterals && *datum.value() == start;
  }

  void take(const std::vector<Step> &steps) {
    for (const Step &step : steps)
      std::visit(*this, step.what);
  }

  Code &code;
  const model::Unit &unit;
  const TestProgram &program;
  const Datum whole;
  /// The fields that no step has taken yet.
  Datum input;
  const Recording *recording;
  /// What step::MakeObject has made.
  std::string object;
  State state;
  LawWriter law;
};

} // namespace

void writeShared(GeneratedFiles &files) {
  for (model::SourceId source = 0; source < files.program.sources.size(); ++source)
    if (files.program.sources[source].instrumented)
      files.include(source, files.exporting() ? "\"rbt_test.h\"" : "\"rbt_support.h\"");
  if (!files.exporting())
    writeMonitors(files);
  writeStubs(files);
  writeRegisters(files);
  if (!files.exporting())
    writeClaims(files);
}

void writeProgram(Code &code, const model::Unit &unit, const TestProgram &program, Datum input,
                  const Recording *recording) {
  ProgramWriter(code, unit, program, input, recording).write();
}

} // namespace rbt::emit
