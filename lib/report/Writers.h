// One function for each format.
#pragma once

#include "rbt/report/Results.h"

#include <string>

namespace rbt::report {

std::string toText(const Results &results, bool brief);
/// One screen, however many units there are.
std::string toDigest(const Results &results);
std::string toMarkdown(const Results &results);
std::string toComparison(const Results &before, const Results &after);
std::string toLcov(const Results &results);
std::string toCobertura(const Results &results);
std::string toJunit(const Results &results);
std::string toSarif(const Results &results);
void writeHtml(const Results &results, const std::string &folder);

} // namespace rbt::report
