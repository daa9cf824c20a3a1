// The objects of classes, which the program's own functions make.

#include "../calls/SetUpCalls.h"
#include "../code/Functions.h"
#include "Holder.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using model::FunctionKind;
using model::TypeKind;

/// A harness makes such an object by calling a function, which units share.
class ProducedHolder : public PointedHolder {
public:
  using PointedHolder::PointedHolder;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const final {
    if (datum.value())
      return createHere(code, hint, datum, storage);
    return code.callMaker(
        fmt::format("rbt_make_{}_as_{}_{}", shape, type, static_cast<int>(storage)), type, hint,
        [&](Code &inner) { return createHere(inner, "object", {}, storage); });
  }

protected:
  virtual std::string createHere(Code &code, std::string_view hint, Datum datum,
                                 Storage storage) const = 0;

  std::string definePointer(Code &code, std::string_view hint) const {
    std::string name = code.fresh(hint);
    code.line("{} = nullptr;", code.declarePointer(type, name));
    return name;
  }
};

class ConstructedHolder : public Holds<hold::Constructed, ProducedHolder> {
public:
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    if ((!datum.value() && producers.size() > 1) ||
        code.function(producers[0].call->function).kind != FunctionKind::Constructor)
      return ProducedHolder::defineFrom(code, hint, datum);
    std::string object;
    chooseOne(code, producers, datum, [&](const Producer &producer, Datum values) {
      object = writeSetUpCall(code, *producer.call, "", values,
                              [&](const std::vector<std::string> &arguments) {
                                return writeCall(code, asOwn(code, producer), "", arguments, hint);
                              });
    });
    return object;
  }

private:
  std::string createHere(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    const std::string from = factory ? defineLasting(code, *factory, "factory", datum.next()) : "";
    if (!range.empty() && !code.exporting())
      code.line("if (!({} != {}))\nrbt_abandon();",
                callExpression(code, code.function(range[0]->function), from, {}),
                callExpression(code, code.function(range[1]->function), from, {}));
    std::string pointer = definePointer(code, hint);
    chooseOne(code, producers, factory ? datum.next() : datum,
              [&](const Producer &producer, Datum values) {
                writeSetUpCall(code, *producer.call, from, values,
                               [&](const std::vector<std::string> &arguments) {
                                 return make(
                                     code, producer,
                                     callExpression(code, asOwn(code, producer), from, arguments),
                                     pointer, storage);
                               });
              });
    return pointer;
  }

  /// A constructor may be an inherited one.
  model::Function asOwn(const Code &code, const Producer &producer) const {
    model::Function function = code.function(producer.call->function);
    if (function.kind == FunctionKind::Constructor)
      function.owner = type;
    return function;
  }

  std::string make(Code &code, const Producer &producer, const std::string &call,
                   const std::string &pointer, Storage storage) const {
    const model::Function &maker = code.function(producer.call->function);
    const model::Type &result = code.type(maker.result);
    if (maker.kind == FunctionKind::Constructor || result.kind == TypeKind::Record) {
      // What the object owns is then a leak if the call that deletes it leaves that behind.
      const bool isTracked = storage == Storage::New && !code.exporting();
      if (isTracked)
        code.line("RBT_BEGIN_CALL();");
      code.line("{} = new {};", pointer,
                maker.kind == FunctionKind::Constructor ? call : "auto(" + call + ")");
      if (isTracked)
        code.line("RBT_HAND_OVER({}); RBT_END_CALL();", pointer);
      deleteLater(code, pointer, storage);
      return dereferenced(pointer);
    }
    if (storage == Storage::New && (producer.isLent || (result.kind != TypeKind::Pointer &&
                                                        !isStandard(result, "unique_ptr"))))
      throw Unsupported(fmt::format(
          "it would delete an object that {} still owns; test it through that object's owner",
          maker.name));
    const std::string address =
        code.type(result.target).isConst ? fmt::format("({})&", code.declarePointer(type)) : "&";
    if (isReference(result)) {
      code.line("{} = {}{};", pointer, address, call);
      return dereferenced(pointer);
    }
    if (result.kind == TypeKind::Pointer && code.prefersLiterals) {
      code.line("{} = {}{};", pointer, address.substr(0, address.size() - 1), call);
      return dereferenced(pointer);
    }
    // A pointer, a smart pointer or an optional, any of which may be empty.
    const std::string holder = code.fresh("made");
    code.line("auto *{} = new auto({});", holder, call);
    deleteLater(code, holder, storage);
    code.line("if (!*{})\nrbt_abandon();", holder);
    code.line("{} = {}**{};", pointer, address, holder);
    if (storage == Storage::New && isStandard(result, "unique_ptr"))
      code.line("{}->release();", holder);
    return dereferenced(holder);
  }
};

struct DerivedHolder : Holds<hold::Derived, ProducedHolder> {
  using Holds::Holds;

  std::string createHere(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    if (storage == Storage::New && !code.type(type).isPolymorphic)
      throw Unsupported(
          "it would delete an object of a derived class through its base; test the derived class");
    std::string pointer = definePointer(code, hint);
    datum.choose(code, classes.size(), [&](std::size_t index, Datum value) {
      const std::string made =
          code.pointerFromSource(sources[index], "make_object", [&](Code &there) {
            return fmt::format("({}){}", there.declarePointer(type),
                               create(there, *classes[index], "derived", value, storage));
          });
      code.line("{} = {}{};", pointer,
                sources[index] == code.source ? "" : "(" + code.declarePointer(type) + ")", made);
    });
    return pointer;
  }
};

struct UsedHolder : Holds<hold::Used> {
  using Holds::Holds;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    std::string pointer = create(code, *made, hint, datum.next(), storage);
    writeSetUpCalls(code, *history, dereferenced(pointer), datum.next());
    return pointer;
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::string object = define(code, *made, hint, datum.next());
    writeSetUpCalls(code, *history, object, datum.next());
    return object;
  }
};

struct SharedFromThisHolder : Holds<hold::SharedFromThis, PointedHolder> {
  using Holds::Holds;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    std::string pointer = create(code, *object, hint, datum, Storage::New);
    if (storage == Storage::Test)
      code.line("rbt_delete_later(new std::shared_ptr<{}>({}));", code.declare(type), pointer);
    return pointer;
  }
};

} // namespace

HolderPtr objectHolder(const Recipe &recipe) {
  return holderAmong<ConstructedHolder, DerivedHolder, UsedHolder, SharedFromThisHolder>(recipe);
}

} // namespace rbt::emit
