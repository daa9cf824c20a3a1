#include "Exposure.h"

#include "rbt/model/Unsupported.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <cmath>

namespace rbt::emit {
namespace {

using model::FailureKind;

/// The detail starts with the text of the call, and its strings may hold anything.
bool copiesPartOfAnObject(const model::Failure &failure) {
  const llvm::StringRef call = llvm::StringRef(failure.detail).rsplit(": ").first.split('"').first;
  return call.contains("->") || call.contains('.') || call.contains('[');
}

/// Empty if gcc's sanitizers can see it.
std::string_view whyUnseen(const model::Failure &failure, bool isCxx) {
  const llvm::StringRef clause = failure.clause;
  if (failure.kind < FailureKind::Crash || failure.kind > FailureKind::Undefined)
    return "only the check of a contract shows it";
  if (clause == "use of an unset value")
    return "gcc's sanitizers cannot see the use of an unset value";
  if (clause == "missing result" && !isCxx)
    return "gcc's sanitizers cannot see a missing result in C";
  if (clause == "buffer overflow" && copiesPartOfAnObject(failure))
    return "gcc's sanitizers cannot see a copy that stays inside the enclosing object";
  if (clause.starts_with("nullptr-"))
    return "gcc's sanitizers cannot see arithmetic on a null pointer";
  if (clause == "the process ended")
    return "a program cannot notice that it is ended at once";
  return "";
}

} // namespace

Exposure exposureOf(const model::Failure &failure, bool isCxx, const ReproducerLimits &limits) {
  if (const std::string_view reason = whyUnseen(failure, isCxx); !reason.empty())
    throw model::Unsupported(std::string(reason));
  const bool leaks = failure.clause == "memory leak";
  Exposure exposure{.flags = {"-g", "-w", "-fsanitize=address,undefined"},
                    .options = "allocator_may_return_null=1",
                    .outlastsThrow = leaks};
  // The program frees no more than its test did, and must pass once the fault is mended.
  if (leaks)
    exposure.last = "rbt_look_for_leaks();";
  else
    exposure.options += ":detect_leaks=0";
  if (failure.clause == "float-cast-overflow")
    exposure.flags.back() += ",float-cast-overflow";
  if (failure.kind == FailureKind::Undefined)
    exposure.flags.emplace_back("-fno-sanitize-recover=all");
  if (failure.kind == FailureKind::Undefined && isCxx)
    exposure.flags.emplace_back("-D_GLIBCXX_ASSERTIONS");
  if (failure.clause == "stack-use-after-return")
    exposure.options += ":detect_stack_use_after_return=1";
  if (failure.clause == "the memory limit was exceeded")
    exposure.options += fmt::format(":hard_rss_limit_mb={}", limits.memoryMegabytes * 9 / 10);
  if (failure.kind == FailureKind::Hang)
    exposure.first = fmt::format("rbt_alarm({:.0f});", std::ceil(limits.timeoutSeconds));
  if (failure.kind == FailureKind::Exit) {
    exposure.first = "rbt_forbid_exit();";
    exposure.last = "rbt_may_exit = 1;";
  }
  return exposure;
}

} // namespace rbt::emit
