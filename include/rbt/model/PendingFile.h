// New content for a file, in two steps, so that several files can be written before any is
// replaced.
#pragma once

#include <string>
#include <string_view>

namespace rbt::model {

/// Each step throws InputError with the path and the cause, and then leaves the old file as it is.
class PendingFile {
public:
  /// Makes the folders on the way, and has the content on the disk under another name.
  PendingFile(std::string path, std::string_view content);
  PendingFile(const PendingFile &) = delete;
  PendingFile &operator=(const PendingFile &) = delete;
  ~PendingFile();

  /// Replaces the file. It keeps its permissions, and a link to it stays a link.
  void commit();

private:
  std::string path;
  std::string destination;
  std::string temporary;
};

} // namespace rbt::model
