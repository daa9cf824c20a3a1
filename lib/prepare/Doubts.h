// Carries the doubts about functions and variables to the units that reach them.
#pragma once

#include "rbt/instrument/Instrument.h"
#include "rbt/model/Unit.h"

namespace rbt::prepare {

/// "file:line: cause". The place is the source's if the doubt has none.
std::string describeDoubt(const instrument::Doubt &doubt, const model::SourceFile &source);

/// Sets Unit::doubt. `linked` has the reason for each doubted symbol of a file that is only linked.
void doubtUnits(const model::Program &program, const instrument::Analysis &analysis,
                const std::map<std::string, std::string> &linked, std::vector<model::Unit> &units);

} // namespace rbt::prepare
