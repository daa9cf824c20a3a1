
#include "Inputs.h"
#include "../values/Values.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// Writes `body` for each object that the steps lead to from `place`.
void forEachObject(Code &code, const std::string &place, model::TypeId id,
                   llvm::ArrayRef<std::string> path,
                   const std::function<void(const std::string &)> &body) {
  if (path.empty())
    return body(place);
  const model::Type &type = code.type(id);
  const auto goOn = [&](const std::string &part) {
    forEachObject(code, part, afterStep(code.program(), id, path.front()), path.drop_front(), body);
  };
  if (type.kind == TypeKind::Record)
    return goOn(path.front().empty() ? place : memberOf(place, path.front()));
  const std::string count = type.kind == TypeKind::Array ? std::to_string(type.length.value_or(0))
                                                         : "rbt_viewed_count(" + place + ")";
  Datum().forEach(code, count, [&](const std::string &index, Datum) {
    goOn(fmt::format("{}[{}]", place, index));
  });
}

std::string countOf(const std::string &pointer) { return "rbt_viewed_count(" + pointer + ")"; }

class MemoryBuilder {
public:
  MemoryBuilder(Code &code, const AcslChecks &checks, const MemoryInputs &inputs, CallSite &site)
      : code(code), checks(checks), inputs(inputs), parameters(checks.function.parameters),
        site(site) {}

  void build(Datum &record) {
    code.files.include(code.source, "\"rbt_acsl.h\"");
    for (const auto &[root, recipe] : inputs.objects)
      root.parameter ? defineParameter(*root.parameter, *recipe, record.next())
                     : setGlobal(root.global, *recipe, record.next());
    checks.viewVariables(code, site, AcslChecks::Call::Own);
    defineEnds();
    for (const Block &block : inputs.blocks)
      if (block.kind == Block::Kind::Resized)
        resize(block);
      else if (block.kind == Block::Kind::Matched && !code.exporting())
        code.line("if ({} != {})\nrbt_abandon();",
                  countOf(site.arguments[*block.pointer.parameter]),
                  site.arguments[*block.limit->parameter]);
    if (!inputs.overlaps.empty())
      chooseOverlap(record.next());
    for (const Block &block : inputs.blocks)
      if (block.kind == Block::Kind::Inside) {
        const model::Value *known = record.next().value();
        defineInside(*block.pointer.parameter, *block.within,
                     fmt::format("rbt_lesser({}, {})",
                                 known ? std::to_string(known->word) : "*rbt_input++",
                                 countOf(site.arguments[*block.within])));
      }
    if (!inputs.overlaps.empty())
      defineEnds();
  }

private:
  void defineParameter(std::size_t index, const Recipe &recipe, Datum datum) {
    const Block *block = inputs.behindParameter(index);
    const bool isResized = block && block->kind == Block::Kind::Resized;
    site.arguments[index] =
        define(code, recipe, parameters[index].name + (isResized ? "_values" : ""), datum);
    if (!block || block->kind != Block::Kind::Measured || !isScalar(code.type(block->limit->type)))
      return;
    const model::Parameter &measure = parameters[*block->limit->parameter];
    const std::string &length = site.arguments[*block->limit->parameter] = code.fresh(measure.name);
    code.line("{} = {};", code.declare(code.type(measure.type).unqualified, length),
              datum.value() && !block->isNullable ? datum.length(code)
                                                  : countOf(site.arguments[index]));
  }

  void setGlobal(model::GlobalId id, const Recipe &recipe, Datum datum) {
    const model::Global &global = code.program().globals[id];
    if (!isScalar(code.type(global.type)) && isPlainData(code.program(), global.type))
      code.line("rbt_zero(&{}, {});", global.name, code.type(global.type).bytes);
    fill(code, recipe, global.name, datum);
  }

  void defineEnds() {
    for (const Block &block : inputs.blocks)
      if (block.kind == Block::Kind::Measured && block.pointer.steps.empty() &&
          !isScalar(code.type(block.limit->type)))
        defineInside(*block.limit->parameter, *block.pointer.parameter,
                     countOf(site.arguments[*block.pointer.parameter]));
  }

  void chooseOverlap(Datum datum) {
    const auto overlap = [&](std::size_t pair, Datum offset) {
      const auto [one, other] = inputs.overlaps[pair];
      const std::string first = placeOf(one), second = placeOf(other);
      code.line("rbt_overlap({}, {}, {} * {});", first, second, offset.signedNumber(),
                inputs.behindParameter(one)->elementBytes);
    };
    datum.choose(code, 2, [&](std::size_t overlaps, Datum which) {
      if (overlaps && inputs.overlaps.size() == 1)
        overlap(0, which);
      else if (overlaps)
        which.choose(code, inputs.overlaps.size(), overlap);
    });
  }

  void defineInside(std::size_t parameter, std::size_t outer, const std::string &index) {
    const model::Parameter &declared = parameters[parameter];
    const model::TypeId type = code.type(declared.type).unqualified;
    std::string &variable = site.arguments[parameter];
    const bool isNew = variable.empty();
    if (isNew)
      variable = code.fresh(declared.name);
    code.line("{} = {};", isNew ? code.declare(type, variable) : variable,
              code.cast(type, fmt::format("({} + {})", site.arguments[outer], index)));
  }

  /// The address of a pointer parameter's variable, which is no array from then on.
  std::string placeOf(std::size_t parameter) {
    std::string &variable = site.arguments[parameter];
    if (code.exporting()) {
      const std::string pointer = code.fresh(parameters[parameter].name);
      code.line("{} = {};",
                code.declare(valueType(code.program(), parameters[parameter].type), pointer),
                variable);
      variable = pointer;
    }
    return "&" + variable;
  }

  void resize(const Block &block) {
    const spec::Lvalue &pointer = block.pointer;
    std::string count = spec::toString(std::max<spec::Integer>(block.count->integer, 0));
    if (block.count->op != spec::Op::Literal) {
      count = code.fresh(block.name + "_count");
      code.line("const unsigned long {} = rbt_buildable({});", count,
                checks.value(code, block.count, site));
    }
    const auto resizeAt = [&](const std::string &address) {
      code.line("rbt_resize({}, {}, {}, {}, {});", model::stringLiteral(block.name), address, count,
                block.elementBytes, block.storage == Storage::Test ? "rbt_allocate" : "rbt_heap");
    };
    if (pointer.parameter && pointer.steps.empty())
      return resizeAt(placeOf(*pointer.parameter));
    forEachObject(code,
                  pointer.parameter ? site.arguments[*pointer.parameter]
                                    : code.program().globals[pointer.global].name,
                  rootType(code.program(), checks.function, pointer), pointer.steps,
                  [&](const std::string &place) { resizeAt("&" + place); });
  }

  Code &code;
  const AcslChecks &checks;
  const MemoryInputs &inputs;
  const std::vector<model::Parameter> &parameters;
  CallSite &site;
};

} // namespace

void buildMemory(Code &code, const AcslChecks &checks, const MemoryInputs &inputs, Datum &record,
                 CallSite &site) {
  MemoryBuilder(code, checks, inputs, site).build(record);
}

} // namespace rbt::emit
