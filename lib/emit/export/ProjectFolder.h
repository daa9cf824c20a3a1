// Puts an exported project into its folder, where a person's own files and edits may be.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <map>

namespace rbt::emit {

/// By their paths in the project.
using ProjectFiles = std::map<std::string, std::string>;

/// Gives each file a first line with a checksum of its name and text. Only a file whose checksum
/// still holds is replaced, or removed when the project no longer has it; any other in the way is
/// an InputError before anything changes. Returns warnings of edited files that are left behind.
std::vector<model::Diagnostic> replaceProject(const std::string &folder, const ProjectFiles &files);

} // namespace rbt::emit
