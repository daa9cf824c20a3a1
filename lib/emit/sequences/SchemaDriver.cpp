// A schema's unit makes any sequence of the schema's calls. Which ones it gets is the search's
// affair.
#include "Drivers.h"
#include "SequenceDriver.h"
#include "Snapshots.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::sequences {
namespace {

class SchemaDriver : public SequenceDriver {
public:
  SchemaDriver(binding::Bindings &bindings, const spec::Schema &schema)
      : SequenceDriver(bindings, addressesOf(schema.calls), {}, false) {
    unit.kind = model::UnitKind::Schema;
    unit.place = schema.place;
    for (const spec::Call &call : schema.calls)
      unit.calls.push_back(patternOf(call));
    Context &context = cast.context;
    const model::ShapeId calls = context.addSequence(
        context.addChoice(alternatives), {.maxLength = static_cast<std::uint32_t>(schema.longest)});
    const auto addresses = llvm::make_pointer_range(steps);
    plan({{"calls", calls, model::Role::History}}, {addresses.begin(), addresses.end()});
    const std::vector<Subject> &subjects = cast.operations.subjects.all;
    keepsStates = subjects.size() <= 1 && cast.binder.specification.codeBlocks.empty() &&
                  hidesNoState(context, roots) &&
                  llvm::all_of(subjects, [&](const Subject &subject) {
                    return subject.source == source && !subject.isReleased &&
                           subject.origin != Subject::Origin::Called &&
                           isValueLike(context.program, subject.type);
                  });
  }

  void write(Code &code, Datum input, const Recording *) const override {
    begin(code, input);
    cast.state.buildSubjects(code);
    runBlocks(code, spec::CodeBlock::Kind::Setup);
    tearDownLater(code);
    const Datum calls = input.next();
    calls.forEach(code, code.exporting() ? "" : resume(code), [&](const std::string &, Datum call) {
      call.choose(code, steps.size(), [&](std::size_t index, Datum arguments) {
        Values values(cast.state, cast.binder);
        steps[index].write(code, values, arguments);
      });
    });
    if (code.exporting())
      return;
    code.line("rbt_judged();");
    code.block("if (rbt_mode & RBT_OFFER_STATE)", [&] { cast.state.offer(code); });
    if (keepsStates)
      code.block("if (rbt_wants_state())", [&] { keepState(code); });
  }

private:
  /// Calls that differ only in their constants are one step.
  model::CallPattern patternOf(const spec::Call &call) {
    const auto fitting =
        llvm::find_if(steps, [&](const Step &step) { return step.patternOf(call).has_value(); });
    const std::size_t index = fitting - steps.begin();
    if (fitting == steps.end()) {
      const Step &step = steps.emplace_back(cast, call, Step::Constants::Fields);
      alternatives.push_back({step.name, cast.context.addRecord(step.fields)});
    }
    const model::ShapeTable &shapes = cast.context.shapes;
    model::Value arguments = model::simplestValue(shapes, alternatives[index].shape);
    model::CallPattern pattern{.words = {index}};
    const Step::Pattern given = *steps[index].patternOf(call);
    for (const auto &[field, value] : llvm::enumerate(given))
      if (value)
        arguments.items[field] = *value;
      else
        pattern.freeFields.push_back(field);
    llvm::append_range(pattern.words, model::encode(shapes, alternatives[index].shape, arguments));
    return pattern;
  }

  std::optional<Share> keptObject() const {
    const std::vector<Subject> &subjects = cast.operations.subjects.all;
    return keepsStates && !subjects.empty() ? std::optional(Share{.type = subjects[0].type})
                                            : std::nullopt;
  }

  /// Gives the variable with the number of calls that are left to make.
  std::string resume(Code &code) const {
    const Subjects &subjects = cast.operations.subjects;
    const std::string kept = code.fresh("kept");
    std::string count = code.fresh("count");
    code.line("const void *{};", kept);
    code.line("const rbt_word {} = rbt_begin_calls(&{});", count, kept);
    if (const auto object = keptObject())
      code.block(fmt::format("if ({})", kept), [&] {
        if (isPlainData(cast.context.program, object->type))
          code.line("rbt_copy({0}, {1}, sizeof *{0});", subjects.pointer(code, *object), kept);
        else
          subjects.assign(code, 0,
                          fmt::format("rbt_delete_later(rbt_copy_of(({}){}, 0))",
                                      code.declarePointer(object->type), kept));
      });
    return count;
  }

  void keepState(Code &code) const {
    const auto object = keptObject();
    if (!object)
      return code.line("rbt_keep_state(0, 0);");
    const std::string pointer = cast.operations.subjects.pointer(code, *object);
    writeDigest(code, object->type, dereferenced(pointer));
    if (isPlainData(cast.context.program, object->type))
      code.line("rbt_keep_plain_object({0}, sizeof *{0});", pointer);
    else
      code.line("rbt_keep_object({});", pointer);
  }

  std::deque<Step> steps;
  std::vector<model::Field> alternatives;
  bool keepsStates = false;
};

} // namespace

std::unique_ptr<Driver> schemaDriver(binding::Bindings &bindings, const spec::Schema &schema) {
  return std::make_unique<SchemaDriver>(bindings, schema);
}

} // namespace rbt::emit::sequences
