#include "sites/OwnChecks.h"

namespace rbt::instrument {

void spareFromSanitizer(const ParsedFile &file, const clang::FunctionDecl &function,
                        const Differences &underSanitizer, BodySites &found) {
  if (underSanitizer.changed.empty() || function.isTemplateInstantiation())
    return;
  const TextRange body = file.rangeOf(*function.getBody());
  const auto changed = underSanitizer.changed.upper_bound(file.expansion.tokenAt(body.begin));
  if (changed == underSanitizer.changed.end() || *changed >= file.expansion.tokenAt(body.end - 1))
    return;
  const SiteKey key{{file.offsetOf(function.getInnerLocStart()), body.end}, Layer::Braces};
  Site site;
  site.open(key, "__attribute__((__no_sanitize__(\"address\"))) ");
  found.add(key, std::move(site));
  found.unprobed[body] = "AddressSanitizer does not check a function that has other code for it";
}

} // namespace rbt::instrument
