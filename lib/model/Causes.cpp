#include "rbt/model/Causes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::model {
namespace {

bool isSanitizerReport(const Failure &failure) {
  return failure.kind == FailureKind::Memory || failure.kind == FailureKind::Undefined;
}

bool isAtAPlaceInTheCode(const Failure &failure) {
  return failure.kind >= FailureKind::Crash && failure.kind <= FailureKind::Undefined &&
         failure.place.line != 0;
}

/// Whether `b` was caught in the function in which `a` was, or in one that it had called.
bool passesThrough(const ProbeTable &probes, const Failure &a, const Failure &b) {
  const auto body =
      llvm::find_if(probes.bodies, [&](const Body &each) { return holds(each, a.place); });
  return body != probes.bodies.end() &&
         (holds(*body, b.place) ||
          llvm::any_of(b.stack, [&](const Frame &frame) { return holds(*body, frame.place); }));
}

/// The detail of an operation that went wrong starts with its text.
bool areOtherOperations(const Failure &a, const Failure &b) {
  const auto [one, valuesOfOne] = llvm::StringRef(a.detail).rsplit(": ");
  const auto [other, valuesOfOther] = llvm::StringRef(b.detail).rsplit(": ");
  return a.clause == b.clause &&
         (a.kind == FailureKind::Undefined || a.kind == FailureKind::Crash) &&
         !valuesOfOne.empty() && !valuesOfOther.empty() && one != other &&
         a.place.column != b.place.column;
}

/// An earlier call has left a member out of range, and each function that indexes with it fails.
bool haveSameBadMember(const Failure &a, const Failure &b) {
  const llvm::StringRef index = llvm::StringRef(a.detail).split('[').second.split(']').first;
  return a.clause == "out-of-bounds-index" && a.clause == b.clause && a.detail == b.detail &&
         a.place.file == b.place.file && index.contains("->");
}

} // namespace

bool holds(const Body &body, const Place &place) {
  return body.place.line <= place.line && place.line <= body.endLine &&
         body.place.file == place.file;
}

bool haveSameCause(const Failure &a, const Failure &b) {
  // A hang is caught at any line of its loop, or of a function that the loop calls.
  if (a.kind == FailureKind::Hang && b.kind == FailureKind::Hang)
    return true;
  const bool samePlace = a.place.line == b.place.line && a.place.file == b.place.file;
  if ((!a.known.empty() || !b.known.empty()) && areOtherOperations(a, b))
    return false;
  // The stack can end in any function of a recursion, or in one that it calls.
  if (a.kind == b.kind && a.clause == b.clause)
    return samePlace || a.clause == "stack overflow";
  // One dangling pointer leads to the heap or to the stack, as a string is long or short.
  if (a.kind == FailureKind::Memory && b.kind == a.kind)
    return samePlace && a.clause.find("use-after") != std::string::npos &&
           b.clause.find("use-after") != std::string::npos;
  // What is a signal in one build is a sanitizer's report in the other.
  return samePlace && a.place.line != 0 &&
         ((a.kind == FailureKind::Crash && isSanitizerReport(b)) ||
          (isSanitizerReport(a) && b.kind == FailureKind::Crash));
}

bool haveSameCauseAcrossUnits(const ProbeTable &probes, const Failure &a, const Failure &b) {
  if (haveSameBadMember(a, b))
    return true;
  if (!isAtAPlaceInTheCode(a) || !isAtAPlaceInTheCode(b) || !haveSameCause(a, b))
    return false;
  return (a.place.line == b.place.line && a.place.file == b.place.file) ||
         passesThrough(probes, a, b) || passesThrough(probes, b, a);
}

} // namespace rbt::model
