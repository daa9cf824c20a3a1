// Code that knows of AddressSanitizer, and takes another way in a build with it.
#pragma once

#include "parse/Differences.h"
#include "sites/Sites.h"

namespace rbt::instrument {

/// Keeps AddressSanitizer out of the function if that build would replace some of its text, as one
/// that reads whole words past the end of a string has it do.
void spareFromSanitizer(const ParsedFile &file, const clang::FunctionDecl &function,
                        const Differences &underSanitizer, BodySites &found);

} // namespace rbt::instrument
