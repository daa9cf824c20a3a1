// The terms of constants, and of reads from constant tables.
#include "Encoding.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

namespace rbt::solve::path {

unsigned Encoding::widthOf(llvm::Type *type) const {
  const std::uint64_t bits =
      type->isSized() ? function.getDataLayout().getTypeSizeInBits(type).getKnownMinValue() : 0;
  return std::max<std::uint64_t>(bits, 1);
}

Term Encoding::anyValue(llvm::Type *type) {
  return type->isIntegerTy(1) ? formula.truth() : formula.bits(widthOf(type));
}

Term Encoding::constant(const llvm::Constant &value) {
  z3::context &context = formula.context;
  if (value.getType()->isIntegerTy(1) && llvm::isa<llvm::ConstantInt>(value))
    return context.bool_val(value.isOneValue());
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return number(context, integer->getValue());
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&value))
    return number(context, real->getValueAPF().bitcastToAPInt());
  if (value.isNullValue())
    return context.bv_val(0, widthOf(value.getType()));
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&value);
      global && !global->hasExternalWeakLinkage() && !llvm::isa<llvm::GlobalIFunc>(global)) {
    const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(global);
    if (!alias)
      return addressOf(*llvm::cast<llvm::GlobalObject>(global));
    return alias->isInterposable() ? anyValue(value.getType()) : constant(*alias->getAliasee());
  }
  llvm::APInt offset(formula.pointerBits, 0);
  if (const auto *element = llvm::dyn_cast<llvm::GEPOperator>(&value);
      element && element->accumulateConstantOffset(function.getDataLayout(), offset))
    return (Address(constant(*llvm::cast<llvm::Constant>(element->getPointerOperand()))) +
            offset.getZExtValue())
        .pointer();
  if (const unsigned opcode = llvm::Operator::getOpcode(&value);
      opcode == llvm::Instruction::PtrToInt || opcode == llvm::Instruction::IntToPtr)
    return resize(constant(*llvm::cast<llvm::Constant>(value.getOperand(0))),
                  widthOf(value.getType()));
  return anyValue(value.getType());
}

Term Encoding::addressOf(const llvm::GlobalObject &global) {
  if (const auto known = globals.find(&global); known != globals.end())
    return known->second;
  Memory::Contents contents;
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
      variable && variable->isConstant() && variable->hasDefinitiveInitializer())
    contents = [this, variable](const Term &offset, unsigned bytes) {
      return readConstant(*variable, offset, bytes);
    };
  const ObjectKind kind =
      global.isDeclaration() || global.isInterposable() ? ObjectKind::Declared : ObjectKind::Global;
  return globals.emplace(&global, memory.addObject(kind, contents)).first->second;
}

Term Encoding::readConstant(const llvm::GlobalVariable &global, const Term &offset,
                            unsigned bytes) {
  const llvm::DataLayout &layout = function.getDataLayout();
  const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
  if (const auto at = constantOf(offset)) {
    const llvm::Constant *value =
        bytes <= size && at->ule(size - bytes)
            ? llvm::ConstantFoldLoadFromConst(
                  const_cast<llvm::Constant *>(global.getInitializer()),
                  llvm::IntegerType::get(global.getContext(), 8 * bytes), *at, layout)
            : nullptr;
    return value ? constant(*value) : formula.bits(8 * bytes);
  }
  const std::uint64_t entries = size / bytes;
  if (!llvm::isPowerOf2_32(bytes) || entries == 0)
    return formula.bits(8 * bytes);
  const auto definition = [=, this, &global, built = std::optional<Term>()]() mutable {
    if (!built) {
      const Term outside = formula.bits(8 * bytes);
      const Term isEntry = z3::ult(offset, numberLike(offset, entries * bytes)) &&
                           (offset & numberLike(offset, bytes - 1)) == 0;
      built = choose(isEntry,
                     tableEntry(global, offset, bytes, 0, llvm::Log2_64_Ceil(entries), outside),
                     outside);
    }
    return *built;
  };
  const unsigned level = std::max(0, (static_cast<int>(llvm::Log2_64_Ceil(entries)) - 6) / 3);
  return formula.bits(8 * bytes,
                      Deferred{formula.context.bool_val(true), {offset}, definition, level});
}

/// Selects among the 2^`bits` entries from `first` by the bits of `offset`.
Term Encoding::tableEntry(const llvm::GlobalVariable &table, const Term &offset, unsigned bytes,
                          std::uint64_t first, unsigned bits, const Term &outside) {
  if ((first + 1) * bytes > function.getDataLayout().getTypeAllocSize(table.getValueType()))
    return outside;
  if (bits-- == 0)
    return readConstant(table, numberLike(offset, first * bytes), bytes);
  const Term upper =
      tableEntry(table, offset, bytes, first + (std::uint64_t{1} << bits), bits, outside);
  const Term lower = tableEntry(table, offset, bytes, first, bits, outside);
  return choose(isNonzero(slice(offset, llvm::Log2_32(bytes) + bits, 1)), upper, lower);
}

} // namespace rbt::solve::path
