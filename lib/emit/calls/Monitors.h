// Sends the program's own calls of a function through code that checks them. It knows no notation.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// `around` writes the checks, and between them has `call` make the call and complete the site.
using MonitorBody = std::function<void(Code &, CallSite &, const std::function<void()> &call)>;
void writeMonitor(GeneratedFiles &files, model::FunctionId function, const MonitorBody &around);

/// Goes just before a test's own call of a function that has a monitor.
void bypassMonitor(Code &code, model::FunctionId function);

/// What the runtime knows the function by.
inline unsigned runtimeNumberOf(model::FunctionId function) { return function + 1; }

/// The condition under which a hook in the function's body may run.
std::string hooksMayRun(const model::Function &function);

} // namespace rbt::emit
