#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rbt::report {

inline constexpr const char *xmlDeclaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

using XmlAttributes = std::vector<std::pair<const char *, std::string>>;

/// Any bytes as character data.
std::string xmlText(std::string_view bytes);

/// `content` is XML already; the attributes' values are any bytes.
std::string xmlElement(const char *name, const XmlAttributes &attributes,
                       const std::string &content = "");

} // namespace rbt::report
