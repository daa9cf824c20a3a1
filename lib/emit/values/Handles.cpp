// The objects of C libraries, which the library's own functions make.

#include "Handles.h"
#include "../calls/SetUpCalls.h"
#include "../code/Functions.h"
#include "Holder.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using model::Making;

class HandleHolder : public Holds<hold::Handle> {
public:
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    const model::TypeId record = code.type(code.type(type).target).unqualified;
    if (datum.value())
      return make(code, record, hint, datum);
    // A harness has the code once, in the record's own file.
    const Producer &first = producers.front();
    const model::SourceId home = code.function(first.call->function).source;
    const auto nameFor = [&](model::TypeId made) {
      return fmt::format("rbt_make_{}_of_{}_{:d}", shape, made, destroyer.has_value());
    };
    const auto makeAtHome = [&](Code &there) {
      return there.callMaker(nameFor(first.record), first.record, hint,
                             [&](Code &inner) { return make(inner, first.record, "handle", {}); });
    };
    if (home == code.source)
      return makeAtHome(code);
    return code.callMaker(nameFor(record), record, hint, [&](Code &inner) {
      return fmt::format("({}){}", inner.declarePointer(record),
                         inner.pointerFromSource(home, "make_handle", makeAtHome));
    });
  }

private:
  std::string make(Code &code, model::TypeId record, std::string_view hint, Datum datum) const {
    const bool choosesAtRunTime = !datum.value() && producers.size() > 1;
    const bool mayBeLent = llvm::any_of(producers, std::mem_fn(&Producer::isLent));
    std::string handle = choosesAtRunTime ? defineNull(code, record, hint) : "";
    const std::string isOwned =
        choosesAtRunTime && mayBeLent && destroyer ? code.fresh("is owned") : "";
    if (!isOwned.empty())
      code.line("int {} = 0;", isOwned);
    bool mayBeOwned = false;
    chooseOne(code, producers, datum.next(), [&](const Producer &producer, Datum values) {
      const std::string made = produce(code, producer, record, hint, values);
      if (choosesAtRunTime)
        code.line("{} = {};", handle, made);
      else
        handle = made;
      mayBeOwned |= !producer.isLent;
      if (!isOwned.empty() && !producer.isLent)
        code.line("{} = 1;", isOwned);
    });
    if (!code.exporting())
      code.line("if (!{})\nrbt_abandon();", handle);
    if (history)
      writeSetUpCalls(code, *history, dereferenced(handle), datum.next());
    if (destroyer && mayBeOwned)
      destroyAtEnd(code, *destroyer, handle, isOwned);
    return handle;
  }

  static std::string defineNull(Code &code, model::TypeId record, std::string_view hint) {
    std::string name = code.fresh(hint);
    code.line("{} = {};", code.declarePointer(record, name), code.null());
    return name;
  }

  /// Gives the variable of the new handle.
  std::string produce(Code &code, const Producer &producer, model::TypeId record,
                      std::string_view hint, Datum values) const {
    const model::Function &function = code.function(producer.call->function);
    const bool needsRoom = producer.making == Making::Initialises;
    const bool isHere =
        canWriteHere(code, *producer.call) && (!needsRoom || code.type(record).isComplete);
    std::string made = code.pointerFromSource(
        isHere ? code.source : function.source, "make_" + std::string(hint), [&](Code &there) {
          return call(there, producer, isHere ? record : producer.record, hint, values);
        });
    const model::Type &result = code.type(function.result);
    if ((isHere || code.files.standAlone) &&
        (producer.making != Making::Returns ||
         (!pointsToVoid(code.program(), function.result) && !code.type(result.target).isConst)))
      return made;
    std::string handle = code.fresh(hint);
    code.line("{} = ({}){};", code.declarePointer(record, handle), code.declarePointer(record),
              made);
    return handle;
  }

  std::string call(Code &code, const Producer &producer, model::TypeId record,
                   std::string_view hint, Datum values) const {
    const Making making = producer.making;
    const model::Function &function = code.function(producer.call->function);
    if (making == Making::Returns)
      return writeSetUpCall(
          code, *producer.call, "", values, [&](const std::vector<std::string> &arguments) {
            return writeCall(code, function, "", arguments,
                             pointsToVoid(code.program(), function.result) ? "made" : hint);
          });
    std::string handle = making == Making::Stores ? defineNull(code, record, hint)
                                                  : allocate(code, record, hint, "", storage);
    const std::string argument = making == Making::Initialises ? handle : "&" + handle;
    const model::TypeId taken = function.parameters[*producer.call->handle].type;
    const bool isHidden =
        making == Making::Stores && pointsToVoid(code.program(), code.type(taken).target);
    writeSetUpCall(code, *producer.call, isHidden ? code.cast(taken, argument) : argument, values,
                   [&](const std::vector<std::string> &arguments) {
                     std::string result = writeCall(code, function, "", arguments, "status");
                     abandonOnFailure(code, producer.failure, result);
                     return result;
                   });
    return handle;
  }
};

} // namespace

void destroyAtEnd(Code &code, const Destroyer &destroyer, const std::string &handle,
                  const std::string &condition) {
  const model::Function &function = code.function(destroyer.function);
  const std::string release =
      code.pointerFromSource(isDeclaredIn(code, function) ? code.source : function.source,
                             "find_" + function.name, [&](Code &) { return function.spelling; });
  code.line("{}RBT_AT_END({}, {});", condition.empty() ? "" : "if (" + condition + ")\n", release,
            handle);
}

HolderPtr handleHolder(const Recipe &recipe) { return holderAmong<HandleHolder>(recipe); }

} // namespace rbt::emit
