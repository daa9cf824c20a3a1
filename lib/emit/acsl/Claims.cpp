#include "Claims.h"

#include "../calls/Monitors.h"
#include "../sofl/AbstractValues.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using Operand = spec::Claim::Operand;

/// The hook stands where the runtime's own type names are not known yet.
std::string typeOf(const Operand &operand) {
  return operand.variable->type->is(spec::TypeKind::Real) ? "double" : "__int128";
}

std::string valueOf(const model::Program &program, const Operand &operand,
                    const std::string &name) {
  const bool isPointer = program.types[operand.type].kind == model::TypeKind::Pointer;
  return fmt::format("({}){}{}", typeOf(operand),
                     operand.isByAddress ? "(unsigned long)&"
                     : isPointer         ? "(unsigned long)"
                                         : "",
                     name);
}

void writeCheck(Code &code, const spec::Claim &claim) {
  const auto argument = [&](const Reading &reading) {
    return fmt::format("rbt_{}",
                       std::ranges::find(claim.operands, reading.variable, &Operand::variable) -
                           claim.operands.begin());
  };
  code.line("struct rbt_view rbt_outer;");
  code.line("if (!rbt_begin_claim(&rbt_outer, {}))\nreturn;",
            claim.looksBack ? runtimeNumberOf(claim.function) : 0);
  code.line("rbt_claim({}, {});",
            callOracle(
                code, [&](Oracle &oracle) { return oracle.claim(claim); }, argument),
            model::stringLiteral("in " + code.function(claim.function).name));
  if (claim.variant)
    code.line("rbt_check_variant(rbt_turn, {}, {});",
              callOracle(
                  code, [&](Oracle &oracle) { return oracle.value(claim.variant); }, argument),
              clauseAt(code, claim.variant->text, claim.variant->place));
  code.line("rbt_fault = 0;");
  code.line("rbt_view = rbt_outer;");
}

} // namespace

void writeClaims(GeneratedFiles &files) {
  for (const auto &[index, claim] : llvm::enumerate(files.plan.claims)) {
    const model::Function &function = files.program.functions[claim->function];
    if (function.definition != model::Definition::Instrumented ||
        files.plan.stubOf(claim->function))
      continue;
    std::string &atEntry = files.entryCode[function.bodyKey];
    std::vector<std::string> parameters{"struct rbt_turn *rbt_turn"};
    std::vector<std::string> arguments{claim->variant ? "&rbt_turn" : "0"};
    for (const Operand &operand : claim->operands) {
      const std::string &name = operand.variable->name;
      parameters.push_back(fmt::format("{} rbt_{}", typeOf(operand), parameters.size() - 1));
      arguments.push_back(valueOf(files.program, operand, name));
      if (!operand.isAtEntry)
        continue;
      const std::string copy = fmt::format("rbt_entry_{}_{}", name, operand.variable->id);
      atEntry += fmt::format(" const {} {} = {};", typeOf(operand), copy,
                             std::exchange(arguments.back(), copy));
    }
    const std::string name = fmt::format("rbt_claim_{}", index);
    const std::string head = fmt::format("void {}({})", name, llvm::join(parameters, ", "));
    const std::string declaration = fmt::format("{} __asm__(\"{}\");", head, name);
    files.include(function.source, "\"rbt_acsl.h\"");
    Code code(files, function.source, Code::Locals::Vanish);
    writeCheck(code, *claim);
    files.add(function.source,
              fmt::format("\n{}\nRBT_GENERATED {} {{\n{}}}\n", declaration, head, code.text()));
    files.atAnnotations[{function.bodyKey, claim->anchor}] = fmt::format(
        "({{ extern {} if (RBT_HOOKS) {}({}); }})", declaration, name, llvm::join(arguments, ", "));
  }
}

} // namespace rbt::emit
