// A test that ends in an allowed exception, a deliberate exit or a longjmp to its caller records
// that as its only output.
#pragma once

#include "rbt/model/Suite.h"

namespace rbt::model {

ShownValue thrownOutput(const std::string &type);

/// The type of the allowed exception that the test ends in, if it does.
std::optional<std::string> thrownBy(const Test &test);

ShownValue exitOutput(int status);

/// The status with which the test's call ends the process on purpose, if it does.
std::optional<int> exitedWith(const Test &test);

ShownValue jumpOutput(int value);

/// The value with which the test's call jumps to a buffer of its caller's, if it does.
std::optional<int> jumpedWith(const Test &test);

/// Lets the runtime see such jumps, in a target and in an exported suite.
inline constexpr const char *jumpLinkFlag =
    "-Wl,--wrap=setjmp,--wrap=_setjmp,--wrap=__sigsetjmp,"
    "--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk";

} // namespace rbt::model
