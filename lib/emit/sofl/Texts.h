// Values that are held as text: `conc(...)`, and the lines of a file.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// The pieces of a text are supplied one by one, and the last builds it.
void buildPiece(Code &code, const Placement &placement, const placed::InText &text, CallSite &site,
                Datum &record);
std::string readPiece(Code &code, const AbstractValue &item, const placed::InText &text,
                      const CallSite &site);

void buildFile(Code &code, const Placement &placement, const placed::InFile &file, Datum elements);
std::string readFile(Code &code, const AbstractValue &item, const placed::InFile &file);

} // namespace rbt::emit
