#include "sites/VariableArguments.h"

#include "declarations/Declarations.h"
#include "rbt/model/ArgumentKind.h"

#include <fmt/core.h>

namespace rbt::instrument {

void checkVariableArgument(const ParsedFile &file, const clang::VAArgExpr &taken,
                           BodySites &found) {
  model::ArgumentKind kind;
  clang::QualType type = taken.getType();
  if (type->isDependentType())
    return;
  for (; type->isPointerType(); type = type->getPointeeType())
    ++kind.pointers;
  if (const clang::RecordDecl *record = type->getAsRecordDecl())
    kind.record = recordName(*record);
  else if (type->isScalarType() && !type->isIncompleteType())
    kind.bytes = file.context().getTypeSizeInChars(type).getQuantity();
  kind.isReal = type->isRealFloatingType();
  kind.isConst = type.isConstQualified();

  const SiteKey key{file.rangeOf(taken), Layer::Unset};
  Site site;
  site.wrap(key, fmt::format(" (RBT_TAKE_ARGUMENT({}U), ", kind.number()), ")");
  found.add(key, std::move(site));
}

} // namespace rbt::instrument
