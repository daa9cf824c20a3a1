// What the functions of the C library give, as far as that is cheap to say.
#include "Encoder.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cctype>

namespace rbt::solve::path {
namespace {

/// How many bytes of a string are described: of any, and of one that is compared with a constant.
constexpr unsigned bytesDescribed = 4;
constexpr unsigned constantBytesDescribed = 32;
constexpr int asciiCharacters = 128;

Term absolute(const Term &value) {
  return choose(folded(z3::slt(value, numberLike(value, 0))), folded(-value), value);
}

Term withSign(const Term &real, const Term &sign) {
  return folded(z3::concat(sign, magnitude(real)));
}

/// The library and LLVM's intrinsics use the same names.
std::optional<FloatOperation::Kind> floatFunction(llvm::StringRef name) {
  using Kind = FloatOperation::Kind;
  return llvm::StringSwitch<std::optional<Kind>>(name)
      .Cases("sqrt", "sqrtf", Kind::SquareRoot)
      .Cases("floor", "floorf", Kind::Floor)
      .Cases("ceil", "ceilf", Kind::Ceiling)
      .Cases("trunc", "truncf", Kind::Truncate)
      .Default(std::nullopt);
}

/// The bit of glibc's table of character classes that a function tests, or 0.
unsigned classTestedBy(llvm::StringRef name) {
  return llvm::StringSwitch<unsigned>(name)
      .Case("isalnum", _ISalnum)
      .Case("isalpha", _ISalpha)
      .Case("isdigit", _ISdigit)
      .Case("islower", _ISlower)
      .Case("isspace", _ISspace)
      .Case("isupper", _ISupper)
      .Case("isxdigit", _ISxdigit)
      .Default(0);
}

/// Locales agree on ASCII, and have no other digits. rbt itself runs in the C locale.
Term classesOf(const Term &character, Formula &formula) {
  const unsigned short *table = *__ctype_b_loc();
  const Term any = formula.bits(16);
  Term classes = choose(
      folded(z3::ult(plus(character, numberLike(character, 128)), numberLike(character, 384))),
      any & numberLike(any, ~(_ISdigit | _ISxdigit)), any);
  for (int end = asciiCharacters; end > 0; --end)
    if (end == asciiCharacters || table[end] != table[end - 1])
      classes = choose(folded(z3::ult(character, numberLike(character, end))),
                       numberLike(any, table[end - 1]), classes);
  return classes;
}

} // namespace

std::optional<Term> Encoder::encodeLibraryCall(const llvm::CallBase &call, llvm::StringRef name) {
  const auto isNamed = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::is_contained(names, name);
  };
  llvm::Type *type = call.getType();
  if (call.use_empty())
    return std::nullopt;
  if (type->isPointerTy() && name == "__errno_location") {
    if (!errnoAddress)
      errnoAddress = memory.addObject(ObjectKind::Library);
    return errnoAddress;
  }
  if (type->isPointerTy() && name == "__ctype_b_loc")
    return characterClasses();
  if (const unsigned tested = classTestedBy(name);
      tested && type->isIntegerTy(32) && call.arg_size() == 1) {
    const Term classes = classesOf(valueOf(call.getArgOperand(0)), formula);
    const Term result = pureResult(call);
    formula.state(result, isNonzero(result) == isNonzero(classes & numberLike(classes, tested)));
    return result;
  }
  if (type->isPointerTy() && isNamed({"_Znwm", "_Znam"}))
    return memory.addObject(ObjectKind::Shared);
  if (type->isPointerTy() && isNamed({"malloc", "calloc", "strdup", "strndup"}))
    return memory.addObject(ObjectKind::Allocated);
  if (isNamed({"div", "ldiv", "lldiv", "imaxdiv"}) && call.arg_size() == 2 &&
      encoding.widthOf(type) == 2 * encoding.widthOf(call.getArgOperand(0)->getType())) {
    const Term left = valueOf(call.getArgOperand(0));
    const Term right = valueOf(call.getArgOperand(1));
    const Term quotient = divide(llvm::Instruction::SDiv, left, right);
    return folded(z3::concat(divide(llvm::Instruction::SRem, left, right), quotient));
  }
  if (!call.arg_empty() && call.getArgOperand(0)->getType() == type) {
    const Term first = valueOf(call.getArgOperand(0));
    if (type->isIntegerTy() && isNamed({"abs", "labs", "llabs"})) {
      const Term least = number(formula.context, llvm::APInt::getSignedMinValue(first.width()));
      return mayOverflow(call, absolute(first), equal(first, least));
    }
    if (isEncodedFloat(type) && isNamed({"fabs", "fabsf"}))
      return withSign(first, formula.context.bv_val(0, 1));
    if (isEncodedFloat(type) && isNamed({"copysign", "copysignf"}) && call.arg_size() == 2)
      return withSign(first, asBits(isNegative(valueOf(call.getArgOperand(1)))));
    if (const auto kind = floatFunction(name))
      return floatResult(*kind, call, 1);
    if (isEncodedFloat(type) && isNamed({"sin", "sinf", "cos", "cosf"})) {
      const Term result = encoding.anyValue(type);
      const Term one = valueOf(llvm::ConstantFP::get(type, 1));
      formula.state(result, isNaN(result) || z3::ule(magnitude(result), magnitude(one)));
      return result;
    }
  }
  if (!call.onlyReadsMemory() || llvm::isa<llvm::IntrinsicInst>(call))
    return std::nullopt;
  const Term result = pureResult(call);
  if (name == "strlen" && result.width() == formula.pointerBits) {
    describeLength(result, Address(valueOf(call.getArgOperand(0))));
  } else if (isNamed({"strcmp", "strncmp", "memcmp"}) && call.arg_size() >= 2 &&
             type->isIntegerTy(32)) {
    describeOrder(result, call, name != "memcmp");
  } else if (isNamed({"strchr", "strrchr", "memchr"}) && call.arg_size() >= 2 &&
             type->isPointerTy()) {
    const Term sought = slice(valueOf(call.getArgOperand(1)), 0, 8);
    formula.state(result,
                  z3::implies(isNonzero(result), memory.read(state, Address(result), 1) == sought));
  }
  return result;
}

void Encoder::describeLength(const Term &length, const Address &text) {
  formula.state(length, !isNegative(length));
  for (unsigned i = 0; i < bytesDescribed; ++i)
    formula.state(length, z3::implies(z3::uge(length, numberLike(length, i)),
                                      isNonzero(memory.read(state, text + i, 1)) ==
                                          (length != numberLike(length, i))));
}

void Encoder::describeOrder(const Term &order, const llvm::CallBase &call, bool endsAtZero) {
  const Address left(valueOf(call.getArgOperand(0)));
  const Address right(valueOf(call.getArgOperand(1)));
  const Term zero = numberLike(order, 0);
  Term goesOn = formula.context.bool_val(true);
  for (unsigned i = 0; i < constantBytesDescribed && !goesOn.is_false(); ++i) {
    if (call.arg_size() == 3) {
      const Term limit = valueOf(call.getArgOperand(2));
      const Term isAtLimit = equal(limit, numberLike(limit, i));
      formula.state(order, z3::implies(both(goesOn, isAtLimit), order == zero));
      goesOn = both(goesOn, negate(isAtLimit));
    }
    const Term first = memory.read(state, left + i, 1);
    const Term second = memory.read(state, right + i, 1);
    if (i >= bytesDescribed && !first.isLiteral() && !second.isLiteral())
      return;
    const Term ends = both(formula.context.bool_val(endsAtZero),
                           negate(both(isNonzero(first), isNonzero(second))));
    const Term decides = either(negate(equal(first, second)), ends);
    formula.state(order,
                  z3::implies(both(goesOn, decides), (order < zero) == z3::ult(first, second) &&
                                                         (order == zero) == (first == second)));
    goesOn = both(goesOn, negate(decides));
  }
}

/// The address of glibc's pointer to its table, which the macros of <ctype.h> read.
Term Encoder::characterClasses() {
  if (classesAddress)
    return *classesAddress;
  const Term table = memory.addObject(
      ObjectKind::Library, [&formula = formula](const Term &offset, unsigned bytes) {
        return bytes == 2 ? classesOf(folded(z3::ashr(offset, numberLike(offset, 1))), formula)
                          : formula.bits(8 * bytes);
      });
  classesAddress = memory.addObject(
      ObjectKind::Library, [&formula = formula, table](const Term &, unsigned bytes) {
        return 8 * bytes == formula.pointerBits ? table : formula.bits(8 * bytes);
      });
  return *classesAddress;
}

/// The same for each call with the same arguments and memory.
Term Encoder::pureResult(const llvm::CallBase &call) {
  std::vector<Term> terms;
  std::vector<unsigned> ids;
  for (const llvm::Value *argument : call.args())
    ids.push_back(terms.emplace_back(valueOf(argument)).id());
  terms.push_back(encoding.anyValue(call.getType()));
  return pureCalls
      .try_emplace({call.getCalledOperand(), call.doesNotAccessMemory() ? nullptr : state, ids},
                   terms)
      .first->second.back();
}

} // namespace rbt::solve::path
