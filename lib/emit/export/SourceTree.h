// Where the user's files are, so that an exported project can name them wherever they are moved.
#pragma once

#include "rbt/model/Program.h"

#include <functional>
#include <string_view>

namespace rbt::emit {

class SourceTree {
public:
  explicit SourceTree(const model::Program &program);

  /// The deepest folder that has every instrumented source.
  const std::string &root() const { return rootFolder; }

  /// Whether it is taken to move with the sources: it lies in the outermost folder around them that
  /// is not one of the machine's own, as /usr, /tmp or a home folder is.
  bool holds(std::string_view path) const;
  /// Whether such a path occurs anywhere in the text.
  bool isMentionedIn(std::string_view text) const;

  /// Relative to the root. A path that the tree does not hold stays as it is.
  std::string relative(const std::string &path) const;

  /// A flag, with `rootName` in place of the root in each path of the tree. The rest goes through
  /// `escape`.
  std::string withRootAs(std::string_view rootName, std::string_view flag,
                         const std::function<std::string(std::string_view)> &escape) const;

private:
  std::string rootFolder;
  /// Empty when the sources have only "/" in common.
  std::string outermost;
};

} // namespace rbt::emit
