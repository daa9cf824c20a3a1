#include "Subjects.h"

#include "rbt/model/TypeTraits.h"

#include "rbt_calls.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::sequences {
namespace {

bool leavesAChoice(const model::ShapeTable &shapes, model::ShapeId id) {
  return shapes[id].kind != model::ShapeKind::Record ||
         llvm::any_of(shapes[id].fields, [&](const model::Field &field) {
           return leavesAChoice(shapes, field.shape);
         });
}

std::string slotOf(std::size_t subject) { return fmt::format("rbt_subjects[{}]", subject); }

} // namespace

std::size_t Subjects::add(Subject subject) {
  const auto known = std::ranges::find(all, subject.key, &Subject::key);
  if (known != all.end())
    return known - all.begin();
  if (all.size() == RBT_MAX_SUBJECTS)
    throw Unsupported(fmt::format("its calls share more than {} objects", +RBT_MAX_SUBJECTS));
  all.push_back(std::move(subject));
  return all.size() - 1;
}

std::vector<model::Field> Subjects::inputs() const {
  std::vector<model::Field> fields;
  for (const Subject &subject : all)
    if (subject.recipe && leavesAChoice(context.shapes, subject.recipe->shape))
      fields.push_back({subject.name, subject.recipe->shape, model::Role::Object});
  return fields;
}

std::vector<model::FunctionId> Subjects::makers() const {
  std::vector<model::Field> made;
  for (const Subject &subject : all)
    if (subject.recipe)
      made.push_back({subject.name, subject.recipe->shape});
  return context.callsToBuild(made);
}

std::string Subjects::create(Code &code, const Subject &subject, Datum &record) const {
  if (!subject.recipe)
    return allocate(code, subject.type, subject.name, "",
                    subject.isReleased ? Storage::Heap : Storage::Test);
  const Recipe &recipe = *subject.recipe;
  const model::Value only = model::simplestValue(context.shapes, recipe.shape);
  const Datum datum = leavesAChoice(context.shapes, recipe.shape) ? record.next() : Datum(only);
  if (code.type(recipe.type).kind == model::TypeKind::Pointer)
    return recipe.define(code, subject.name, datum);
  return recipe.create(code, subject.name, datum,
                       subject.isReleased ? Storage::New : Storage::Test);
}

void Subjects::begin(Code &code, Datum &record) const {
  locals.assign(all.size(), "");
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Subject &subject = all[index];
    const bool startsNow =
        subject.origin == Subject::Origin::Blank || subject.origin == Subject::Origin::Made;
    if (startsNow && areLocal(code)) {
      locals[index] = create(code, subject, record);
    } else if (startsNow) {
      assign(code, index,
             code.pointerFromSource(subject.source, "make " + subject.name,
                                    [&](Code &there) { return create(there, subject, record); }));
    } else if (areLocal(code)) {
      locals[index] = code.fresh(subject.name);
      code.line("{} = {};", code.declarePointer(subject.type, locals[index]), code.null());
    } else {
      assign(code, index, "0");
    }
  }
}

std::string Subjects::pointer(Code &code, const Share &share) const {
  if (areLocal(code))
    return locals[share.subject];
  std::string name = code.fresh(all[share.subject].name);
  code.line("{} = ({}){};", code.declarePointer(share.type, name), code.declarePointer(share.type),
            slotOf(share.subject));
  return name;
}

std::string Subjects::argument(Code &code, const Share &share) const {
  switch (share.passing) {
  case Share::Passing::Object: return dereferenced(pointer(code, share));
  case Share::Passing::Pointer: return pointer(code, share);
  case Share::Passing::PointerToPointer: break;
  }
  return areLocal(code) ? "(&" + locals[share.subject] + ")"
                        : fmt::format("(({})&{})", code.declarePointer(share.type, "*"),
                                      slotOf(share.subject));
}

std::string Subjects::exists(const Code &code, std::size_t subject) const {
  return areLocal(code) ? locals[subject] : slotOf(subject);
}

void Subjects::assign(Code &code, std::size_t subject, const std::string &pointer) const {
  if (areLocal(code))
    code.line("{} = {};", locals[subject], pointer);
  else
    code.line("{} = (void *){};", slotOf(subject), pointer);
}

void Subjects::release(Code &code, std::size_t subject) const {
  for (std::size_t other = 0; other < all.size(); ++other)
    if (other != subject && isSameRecord(code.type(all[other].type), code.type(all[subject].type)))
      code.block(fmt::format("if ({} == {})", exists(code, other), exists(code, subject)),
                 [&] { assign(code, other, "0"); });
  assign(code, subject, "0");
}

void Subjects::adopt(Code &code, const Share &share, const std::string &argument) const {
  if (share.passing == Share::Passing::Pointer)
    return assign(code, share.subject,
                  fmt::format("({}){}", code.declarePointer(share.type), argument));
  if (code.localsLast())
    return assign(code, share.subject, code.addressOf(argument));
  const std::string copy = allocate(code, share.type, "kept", "", Storage::Test);
  code.line("*{} = {};", copy, code.moved(share.type, argument));
  assign(code, share.subject, copy);
}

} // namespace rbt::emit::sequences
