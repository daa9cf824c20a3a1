#pragma once

#include <filesystem>
#include <string>

namespace rbt::prepare {

/// `path` as seen from `folder`, which need not exist; by default from the working directory.
inline std::string absolutePath(const std::string &path, const std::string &folder = ".") {
  const std::filesystem::path whole = std::filesystem::absolute(folder) / path;
  const std::filesystem::path tidy = whole.lexically_normal();
  // After a symbolic link, ".." does not lead back the way it came.
  std::error_code error;
  if (std::filesystem::exists(whole, error) && !std::filesystem::equivalent(whole, tidy, error))
    return std::filesystem::canonical(whole);
  return tidy.has_filename() ? tidy : tidy.parent_path();
}

inline std::string shownPath(const std::string &path) {
  const std::string relative =
      std::filesystem::path(path).lexically_relative(std::filesystem::current_path());
  return relative.empty() || relative.starts_with("..") ? path : relative;
}

} // namespace rbt::prepare
