// How much memory Z3 may hold. It counts only for the whole process, so the shares are pooled.
#pragma once

namespace rbt::solve::path {

/// While it lives, it adds its share to the limit.
class SolverMemory {
public:
  explicit SolverMemory(unsigned megabytes);
  SolverMemory(const SolverMemory &) = delete;
  SolverMemory &operator=(const SolverMemory &) = delete;
  ~SolverMemory();

  static unsigned limitInMegabytes();
  static bool isExhausted();
  /// A context gives nothing back until it is destroyed, which is then worth doing.
  static bool isScarce();

private:
  unsigned share;
};

} // namespace rbt::solve::path
