
#include "../Planner.h"
#include "Conclusions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::plan {
namespace {

using Topic = Conclusion::Topic;

class RecipeExplainer {
public:
  RecipeExplainer(Conclusions &conclusions, const Recipe &recipe, const std::string &name)
      : conclusions(conclusions), program(conclusions.program), type(program.types[recipe.type]),
        name(name) {}

  /// Any other way of holding a value follows from the type.
  template <class How> void operator()(const How &how) {
    if constexpr (requires { how.element; })
      part(how.element, name + "[i]");
    else if constexpr (requires { how.mapped; })
      part(how.mapped, name + "[key]");
    else if constexpr (requires { how.parts; })
      for (const RecipePtr each : how.parts)
        part(each, name);
  }

  void operator()(const hold::Pointer &how) { part(how.pointee, name); }
  void operator()(const hold::Outlined &how) { part(how.whole, name); }
  void operator()(const hold::Braced &how) { part(how.rest, name); }
  void operator()(const hold::Referring &how) { part(how.object, name); }
  void operator()(const hold::SharedFromThis &how) { part(how.object, name); }
  void operator()(const hold::Optional &how) { part(how.present, name); }
  void operator()(const hold::Callback &how) {
    conclusions.addScript(*how.script, "the callback " + name, overrulingWith("..."));
  }

  void operator()(const hold::Opaque &how) {
    conclusions.add(Topic::Object, fmt::format("{} is {} zeroed bytes", name, how.bytes),
                    model::Evidence{model::Rank::Convention,
                                    "nothing shows what it points to, or what makes one"},
                    overrulingWith("..."));
  }

  void operator()(const hold::Mock &how) {
    for (const Script *method : how.methods)
      conclusions.addScript(*method, program.functions[*method->function].name,
                            overrulingWith("..."));
  }

  void operator()(const hold::Union &how) {
    for (const MemberRecipe &member : how.members)
      part(member.recipe, name);
  }

  void operator()(const hold::Struct &how) {
    for (const MemberRecipe &member : how.members) {
      if (member.evidence)
        addMember(member);
      part(member.recipe, member.member.empty() ? name : name + "." + member.member);
    }
    for (const Agreement &agreement : how.agreements)
      conclusions.add(Topic::Input, fmt::format("in {}, {}", shown(type), wordsFor(agreement)),
                      agreement.evidence, precondition());
  }

  void operator()(const hold::Constructed &how) {
    addProducers(how.producers);
    part(how.factory, "the owner of " + name);
  }

  void operator()(const hold::Derived &how) {
    for (const RecipePtr each : how.classes) {
      conclusions.add(Topic::Object,
                      fmt::format("{} may be a {}", name, shown(program.types[each->type])));
      part(each, name);
    }
  }

  void operator()(const hold::Used &how) {
    part(how.made, name);
    addHistory(how.history);
  }

  void operator()(const hold::Handle &how) {
    addProducers(how.producers);
    addHistory(how.history);
    if (!how.destroyer)
      return;
    const std::string &destroyer = program.functions[how.destroyer->function].name;
    conclusions.add(Topic::Object, fmt::format("{} is ended by {}", name, destroyer),
                    how.destroyer->evidence,
                    overrulingWith("...", fmt::format(" teardown {{ {}({}); }}", destroyer, name)));
  }

private:
  void part(RecipePtr recipe, const std::string &partName) {
    if (recipe)
      conclusions.addRecipe(*recipe, partName);
  }

  /// The parameter or global that the object is, or lies in.
  std::string variable() const { return name.substr(0, name.find_first_of(".[")); }

  const model::Parameter *parameter() const {
    for (const model::Parameter &each :
         conclusions.called ? llvm::ArrayRef(conclusions.called->parameters) : std::nullopt)
      if (each.name == variable())
        return &each;
    return nullptr;
  }

  /// A contract that names the variable. An object of a class is built from the members it names.
  std::string precondition() const {
    if (!conclusions.called || variable() != model::identifierFrom(variable()))
      return "";
    return fmt::format("process {}{} pre ... end_process;", conclusions.called->name,
                       parameter()            ? "(" + variable() + ")"
                       : variable() == "this" ? "() ext wr MEMBER"
                                              : "() ext wr " + variable());
  }

  /// For a pointer that is a parameter, a contract that assigns it.
  std::string overrulingWith(const std::string &value, const std::string &teardown = "") const {
    if (variable() != name || !parameter() ||
        program.types[parameter()->type].kind != model::TypeKind::Pointer)
      return precondition();
    return conclusions.contractWith(fmt::format("setup {{ {} = {}; }}{}", name, value, teardown));
  }

  void addMember(const MemberRecipe &member) {
    const std::string &length =
        member.lengthMember.empty() ? member.roomMember : member.lengthMember;
    const model::Shape &shape = conclusions.plan.table.shapes[member.recipe->shape];
    std::string statement = !length.empty()             ? fmt::format("has {} elements", length)
                            : !member.endMember.empty() ? "ends at " + member.endMember
                                                        : fmt::format("lies between {} and {}",
                                                                      shape.least, shape.greatest);
    if (!member.elementLengthsMember.empty())
      statement += ", whose own lengths are in " + member.elementLengthsMember;
    conclusions.add(Topic::Input, fmt::format("in {}, {} {}", shown(type), member.name, statement),
                    member.evidence,
                    length.empty() || variable() != name || !parameter()
                        ? precondition()
                        : fmt::format("process {0}({1}: seq of ...) end_process; "
                                      "refine {1} ==> {1}.{2} as array({3}); end_refine;",
                                      conclusions.called->name, name, member.name, length));
  }

  static std::string wordsFor(const Agreement &agreement) {
    const auto &[kind, member, other, type, value, last, count, evidence] = agreement;
    switch (kind) {
    case Agreement::Kind::Below: return fmt::format("{} is less than {}", member, other);
    case Agreement::Kind::AtMost: return fmt::format("{} is at most {}", member, other);
    case Agreement::Kind::SameAs: return fmt::format("{} starts at {}", member, other);
    case Agreement::Kind::PointsBack: return fmt::format("{}->{} points back", member, other);
    case Agreement::Kind::IsTag:
      return fmt::format("{} is set when {} is {}", other, member, value);
    case Agreement::Kind::HeadsList: break;
    }
    return fmt::format("{} starts a list that is linked by {}{}{}", member, other,
                       last.empty() ? "" : ", ends at " + last,
                       count.empty() ? "" : ", and has " + count + " nodes");
  }

  void addProducers(const std::vector<Producer> &producers) {
    for (const Producer &producer : producers) {
      const model::Function &function = program.functions[producer.call->function];
      conclusions.add(Topic::Object, fmt::format("{} is made by {}", name, function.name),
                      producer.evidence,
                      producer.making == model::Making::Returns && !function.owner
                          ? overrulingWith(function.name + "(...)")
                          : overrulingWith("..."));
    }
  }

  void addHistory(const Repetition *history) {
    if (history)
      conclusions.add(Topic::Object,
                      fmt::format("{} then gets up to {} calls of {}", name,
                                  conclusions.plan.table.shapes[history->shape].maxLength,
                                  conclusions.namesOf(*history)),
                      model::Evidence{model::Rank::Code, "they can change it, and leave it alive"},
                      overrulingWith("..."));
  }

  Conclusions &conclusions;
  const model::Program &program;
  const model::Type &type;
  const std::string &name;
};

} // namespace

void Conclusions::addRecipe(const Recipe &recipe, const std::string &name) {
  if (seen.insert(&recipe).second)
    std::visit(RecipeExplainer(*this, recipe, name), recipe.how);
}

void Conclusions::addScript(const Script &script, const std::string &name,
                            const std::string &overruling) {
  const model::Function function = signatureOf(program, script);
  for (const Script::Slot &slot : script.slots)
    if (!slot.parameter)
      add(Topic::Stub, fmt::format("the results of {} are inputs", name), {}, overruling);
    else if (slot.recipe)
      add(Topic::Stub, fmt::format("{} sets *{}", name, slot.name), slot.evidence, overruling);
    else
      add(Topic::Stub,
          fmt::format("{} fills up to {} elements of {}{}", name,
                      slot.fixedLength ? std::to_string(slot.fixedLength)
                                       : function.parameters[slot.lengthParameter].name,
                      slot.name, script.countsBytes ? ", and returns how many" : ""),
          slot.evidence, overruling);
}

std::string Conclusions::contractWith(const std::string &refinement) const {
  return called ? fmt::format("process {}() end_process; refine {} end_refine;", called->name,
                              refinement)
                : fmt::format("refine {} end_refine;", refinement);
}

std::string Conclusions::namesOf(const Repetition &calls) const {
  return llvm::join(llvm::map_range(calls.choices,
                                    [&](const step::Invoke &step) {
                                      return step.written
                                                 ? step.name
                                                 : program.functions[step.call->function].name;
                                    }),
                    ", ");
}

} // namespace rbt::plan
