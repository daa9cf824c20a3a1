// Whether a value lies in its type.
#include "Compiler.h"

namespace rbt::oracle {

using spec::Type;
using spec::TypeKind;

/// Bounds that are just those of a C type hold of whatever was read from the program.
static bool hasOwnBounds(const Type &type) {
  if (!type.is(TypeKind::Integer) || (!type.least && !type.greatest))
    return false;
  if (!type.least || !type.greatest)
    return true;
  const spec::Integer count = *type.greatest - *type.least + 1;
  const bool isUnsigned = *type.least == 0 && type.name != "nat0";
  return (count & (count - 1)) != 0 || !(isUnsigned || *type.least == -count / 2);
}

static bool isRestricted(const Type &type, bool withInvariants, std::set<const Type *> &seen) {
  if (!seen.insert(&type).second)
    return false;
  if (hasOwnBounds(type) || (type.is(TypeKind::Real) && type.finite) ||
      (withInvariants && !type.invariants.empty()))
    return true;
  for (const Type *part : {type.key, type.element})
    if (part && isRestricted(*part, withInvariants, seen))
      return true;
  for (const spec::RecordField &field : type.fields)
    if (isRestricted(*field.type, withInvariants, seen))
      return true;
  return false;
}

const Routine *Compiler::membership(const Type &type, Membership depth) {
  const auto [entry, isNew] = memberships.try_emplace({&type, depth});
  std::set<const Type *> seen;
  if (!isNew || !isRestricted(type, depth == Membership::BoundsAndInvariants, seen))
    return entry->second;
  Routine &own =
      begin("is " + (type.name.empty() ? "in type" : type.name), model::AtomOrigin::Precondition);
  entry->second = &own;
  const spec::Variable &value =
      ownVariables.emplace_back(spec::Variable{.name = "value", .type = &type});
  own.read({&value});
  if (isBoxed(type))
    definitions += own.signature("int") + ";\n\n";
  writeMembership(own, type, value, depth);
  own.line("return 1;");
  finish(own, "int", "Whether the value is a " + spec::toString(type));
  return &own;
}

// A value outside its bounds leaves the clause empty, for the variable's check to fill in.
void Compiler::writeMembership(Routine &in, const Type &type, const spec::Variable &value,
                               Membership depth) {
  const std::string name = in.read({&value});
  const auto refuse = [&](const std::string &test) {
    in.line("if ({})", test);
    in.line("  return rbt_broken(RBT_BROKEN_TYPE, 0, 0, 0);");
  };
  if (hasOwnBounds(type) && type.least)
    refuse(name + " < " + integerTerm(*type.least).operand());
  if (hasOwnBounds(type) && type.greatest)
    refuse(name + " > " + integerTerm(*type.greatest).operand());
  if (type.is(TypeKind::Real) && type.finite)
    refuse("!__builtin_isfinite(" + name + ")");
  writeParts(in, type, name, depth);
  if (depth == Membership::Bounds)
    return;
  for (const spec::TypeInvariant &invariant : type.invariants) {
    const spec::ExprPtr &predicate = invariant.predicate;
    in.line("const {} {} = {};", representation(type), in.bind(*invariant.variable), name);
    in.block(fmt::format("if (!{} || rbt_fault)", condition(in, predicate).operand()), [&] {
      writeBreach(in, model::FailureKind::Invariant, predicate->text, predicate->place,
                  [&] { explain(in, predicate); });
      in.line("return 0;");
    });
  }
}

void Compiler::writeParts(Routine &in, const Type &type, const std::string &value,
                          Membership depth) {
  const auto require = [&](const Type *part, const std::string &item) {
    if (const Routine *isMember = part ? membership(*part, depth) : nullptr) {
      in.line("if (!{})", in.call(*isMember, {unbox(*part, item)}));
      in.line("  return 0;");
    }
  };
  for (std::size_t index = 0; index < type.fields.size(); ++index)
    require(type.fields[index].type, fmt::format("rbt_at({}, {})", value, index));
  if (type.is(TypeKind::Optional))
    in.block("if (!rbt_is_nil(" + value + "))", [&] { require(type.element, value); });
  if (!type.isCollection())
    return;
  in.line("int at = 0;");
  in.block("for (; at < " + value + ".size; at++)", [&] {
    require(type.key, "rbt_key_at(" + value + ", at)");
    require(type.element, type.key ? "rbt_value_at(" + value + ", at)" : value + ".as.items[at]");
  });
}

} // namespace rbt::oracle
