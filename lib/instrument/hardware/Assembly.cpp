// Stubs for another machine's assembly.
#include "hardware/Hardware.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace rbt::instrument {
namespace {

/// The result of an instruction that only computes, in terms of its last input, `rbt_operand`. Any
/// other result would be wrong. Empty for other instructions.
std::string meaningOf(const clang::GCCAsmStmt &statement, llvm::StringRef mnemonic,
                      const clang::ASTContext &context) {
  if (statement.getNumOutputs() != 1 || statement.getNumInputs() == 0)
    return "";
  const clang::Expr &first = *statement.getInputExpr(0);
  if (const auto width =
          first.isValueDependent() ? std::nullopt : first.getIntegerConstantExpr(context);
      width && statement.getNumInputs() == 2 && *width > 0 && *width < 33 &&
      (mnemonic == "usat" || mnemonic == "ssat")) {
    const std::int64_t limit = std::int64_t{1} << (width->getExtValue() - (mnemonic == "ssat"));
    return fmt::format(
        "(int)rbt_operand < {0} ? {0} : (int)rbt_operand > {1} ? {1} : (int)rbt_operand",
        mnemonic == "ssat" ? -limit : 0, limit - 1);
  }
  const unsigned bits = first.getType()->isIntegerType()
                            ? std::max<unsigned>(32, context.getTypeSize(first.getType()))
                            : 0;
  return statement.getNumInputs() != 1 || (bits != 32 && bits != 64)
             ? ""
             : llvm::StringSwitch<std::string>(mnemonic)
                   .Case("clz", fmt::format("rbt_operand ? __builtin_clzll(rbt_operand) - {} : {}",
                                            64 - bits, bits))
                   .Case("rev", fmt::format("__builtin_bswap{}(rbt_operand)", bits))
                   .Case("rbit",
                         fmt::format(
                             "__UINT64_TYPE__ rbt_bits = 0; unsigned rbt_i; for (rbt_i = 0; rbt_i "
                             "< {}; rbt_i++) "
                             "rbt_bits = rbt_bits << 1 | (rbt_operand >> rbt_i & 1); rbt_bits",
                             bits))
                   .Default("");
}

bool isDelay(const clang::GCCAsmStmt &statement, llvm::StringRef mnemonics) {
  return statement.getNumOutputs() == 0 &&
         llvm::all_of(llvm::split(mnemonics, '+'),
                      [](llvm::StringRef each) { return each == "nop" || each == "..."; });
}

} // namespace

bool needsStub(const ParsedFile &file, const clang::GCCAsmStmt &statement,
               const std::string &mnemonics) {
  return !isDelay(statement, mnemonics) && meaningOf(statement, mnemonics, file.context()).empty();
}

std::string stubOfAssembly(const ParsedFile &file, const clang::GCCAsmStmt &statement,
                           const std::string &mnemonics) {
  const auto linesOf = [&](const clang::Stmt &part) {
    const TextRange range = file.rangeOf(part);
    return llvm::split(llvm::StringRef(file.expansion.text).slice(range.begin, range.end), '\n');
  };
  const auto textOf = [&](const clang::Expr *operand) {
    std::string text;
    for (const llvm::StringRef line : linesOf(*operand))
      text += line.starts_with("#") ? "" : line.str() + " ";
    return "(" + text + ")";
  };
  std::string text;
  if (const std::string meaning = meaningOf(statement, mnemonics, file.context());
      !meaning.empty()) {
    const clang::Expr *operand = statement.getInputExpr(statement.getNumInputs() - 1);
    text = fmt::format("{} = __extension__({{ const {} rbt_operand = {}; {}; }})",
                       textOf(statement.getOutputExpr(0)),
                       file.context().getTypeSize(operand->getType()) > 32 ? "__UINT64_TYPE__"
                                                                           : "unsigned",
                       textOf(operand), meaning);
  } else if (isDelay(statement, mnemonics)) {
    // A delay takes no time, and no test expects it.
    text = "(void)0";
  } else {
    text = fmt::format("rbt_assembly(\"{}\")", mnemonics);
    for (const clang::Expr *input : statement.inputs())
      text += fmt::format(
          ", {}({})",
          input->getType()->isIntegerType() && input->isPRValue() ? "rbt_assembly_input" : "(void)",
          textOf(input));
    for (const clang::Expr *output : statement.outputs())
      if (output->getType()->isScalarType())
        text +=
            fmt::format(", {0} = (__typeof__({0})){1}rbt_assembly_output(sizeof{0}, {2})",
                        textOf(output), output->getType()->isPointerType() ? "(unsigned long)" : "",
                        output->getType()->isPointerType() ? "RBT_OF_POINTER" : "0");
  }
  text = " (" + text + ")";
  // The user's lines keep their numbers.
  for (const llvm::StringRef line : llvm::drop_begin(linesOf(statement)))
    text += "\n" + (line.starts_with("#") ? line.str() : "");
  return text;
}

} // namespace rbt::instrument
