// Objects that a specification's value is laid out in.

#include "../values/Holder.h"
#include "Paths.h"
#include "Placements.h"

namespace rbt::emit {
namespace {

/// An exported test has the value written out, but a harness needs a function to recurse with.
struct LaidOutHolder : Holds<hold::LaidOut> {
  using Holds::Holds;

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    const auto layOut = [&](Code &there, const std::string &object) {
      CallSite site{.object = object};
      for (const PlacementPtr placement : layout->placements)
        buildAlone(there, site, *placement, placement == layout->value ? datum : Datum());
    };
    if (!recurses || datum.value())
      layOut(code, place);
    else
      code.callHelper(layout->builder, type, place, layOut);
  }
};

void startMembers(Code &code, model::TypeId type, const std::string &object) {
  const model::Program &program = code.program();
  for (const Path &member : membersOf(program, {.type = type}))
    if (lacksDefault(code.type(member.type)))
      startMembers(code, member.type, objectAt(member, {.object = object}));
    else if (!isPlainData(program, member.type))
      code.line("rbt_start_member({});", objectAt(member, {.object = object}));
}

struct UnconstructedHolder : Holds<hold::Unconstructed, PointedHolder> {
  using Holds::Holds;

  std::string createFrom(Code &code, std::string_view hint, Datum datum,
                         Storage storage) const override {
    const Storage owner = storage == Storage::Test ? storage : Storage::New;
    std::string pointer =
        constructed ? create(code, *constructed, hint,
                             Datum(model::simplestValue(code.shapes(), constructed->shape)), owner)
                    : code.fresh(hint);
    if (!constructed) {
      code.files.include(code.source, "\"rbt_binding.h\"");
      code.line("auto *{} = rbt_zeroed<{}>();", pointer, code.declare(type));
      startMembers(code, type, dereferenced(pointer));
      deleteLater(code, pointer, owner);
    }
    fill(code, *members, dereferenced(pointer), datum);
    return pointer;
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    fill(code, *members, place, datum);
  }
};

} // namespace

HolderPtr layoutHolder(const Recipe &recipe) {
  return holderAmong<LaidOutHolder, UnconstructedHolder>(recipe);
}

} // namespace rbt::emit
