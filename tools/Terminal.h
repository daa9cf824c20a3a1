// What the commands tell the user on standard error while they work.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <string>
#include <vector>

namespace rbt::tools {

void printDiagnostics(const std::vector<model::Diagnostic> &diagnostics);

/// "1 file", "2 files"
std::string counted(std::uint64_t count, const std::string &noun);

/// Lines that stay, above one that a terminal redraws in place.
class StatusLine {
public:
  StatusLine();
  StatusLine(const StatusLine &) = delete;
  ~StatusLine() { show(""); }

  /// False when standard error is a file or a pipe, where `show` does nothing.
  bool isLive() const { return live; }
  void show(const std::string &status) const;
  void print(const std::string &line) const;

private:
  bool live;
};

} // namespace rbt::tools
