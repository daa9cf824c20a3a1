#include "Svd.h"

#include "rbt/model/Files.h"

#include <fmt/core.h>
#include <libxml/parser.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <memory>

namespace rbt::prepare {
namespace {

constexpr std::size_t mostRegisters = 1 << 20;

llvm::StringRef textOf(const xmlChar *text) {
  return text ? reinterpret_cast<const char *>(text) : "";
}

std::vector<const xmlNode *> childrenOf(const xmlNode *parent, llvm::StringRef name = "") {
  std::vector<const xmlNode *> found;
  for (const xmlNode *child = parent ? parent->children : nullptr; child; child = child->next)
    if (child->type == XML_ELEMENT_NODE && (name.empty() || textOf(child->name) == name))
      found.push_back(child);
  return found;
}

llvm::StringRef contentOf(const xmlNode *element) {
  return element && element->children ? textOf(element->children->content).trim() : "";
}

class SvdReader {
public:
  explicit SvdReader(const std::string &path) : path(path) {}

  std::vector<model::Register> read(const xmlNode &device) {
    for (const xmlNode *peripheral : childrenOf(partOf(device, "peripherals")))
      add(*peripheral, {.reset = numberOf(device, "resetValue").value_or(0)});
    if (registers.empty())
      throw errorAt(device, "it lists no register");
    const auto all = llvm::make_second_range(registers);
    return {all.begin(), all.end()};
  }

private:
  model::InputError errorAt(const xmlNode &node, const std::string &cause) const {
    return {{path, static_cast<std::uint32_t>(xmlGetLineNo(&node))}, cause};
  }

  /// The element's own child of that name, or else that of the sibling which it is derived from.
  const xmlNode *partOf(const xmlNode &element, llvm::StringRef name,
                        unsigned derivations = 0) const {
    constexpr unsigned mostDerivations = 16;
    if (const std::vector<const xmlNode *> own = childrenOf(&element, name); !own.empty())
      return own.front();
    const xmlAttr *from = xmlHasProp(&element, reinterpret_cast<const xmlChar *>("derivedFrom"));
    if (!from || !from->children)
      return nullptr;
    if (derivations == mostDerivations)
      throw errorAt(element, "it is derived from itself");
    for (const xmlNode *sibling : childrenOf(element.parent))
      for (const xmlNode *named : childrenOf(sibling, "name"))
        if (contentOf(named) == textOf(from->children->content))
          return partOf(*sibling, name, derivations + 1);
    return nullptr;
  }

  std::optional<std::uint64_t> numberOf(const xmlNode &element, llvm::StringRef name) const {
    const xmlNode *part = partOf(element, name);
    if (!part)
      return std::nullopt;
    llvm::StringRef digits = contentOf(part).ltrim('+');
    const unsigned radix = digits.consume_front_insensitive("0x")                    ? 16
                           : digits.consume_front("#") || digits.consume_front("0b") ? 2
                                                                                     : 10;
    std::uint64_t number = 0;
    if (digits.getAsInteger(radix, number))
      throw errorAt(
          *part, fmt::format("{} is '{}', which is no number", name.str(), contentOf(part).str()));
    return number;
  }

  /// What stands for %s in the name of that copy: "A,B,C", "4-7" or "A-D" gives it.
  std::string indexOf(const xmlNode &element, std::uint64_t copy) const {
    const llvm::StringRef indices = contentOf(partOf(element, "dimIndex"));
    llvm::SmallVector<llvm::StringRef> listed;
    indices.split(listed, ',');
    if (listed.size() > 1 && copy < listed.size())
      return listed[copy].trim().str();
    if (std::uint64_t first = 0;
        indices.empty() || !indices.split('-').first.getAsInteger(10, first))
      return std::to_string(first + copy);
    return {static_cast<char>(indices.front() + copy)};
  }

  /// A peripheral, a cluster or a register. `outer` has the address, the name and the reset value
  /// of what it lies in.
  void add(const xmlNode &element, const model::Register &outer) {
    const bool isPeripheral = textOf(element.name) == "peripheral";
    const char *place = isPeripheral ? "baseAddress" : "addressOffset";
    const std::optional<std::uint64_t> offset = numberOf(element, place);
    if (!offset)
      throw errorAt(element, fmt::format("this {} has no {}", textOf(element.name).str(), place));
    for (std::uint64_t copy = 0; copy < numberOf(element, "dim").value_or(1); ++copy) {
      if (++count > mostRegisters)
        throw errorAt(element, fmt::format("it has more than {} registers", mostRegisters));
      std::string name = contentOf(partOf(element, "name")).str();
      if (const std::size_t at = name.find("%s"); at != std::string::npos)
        name.replace(at, 2, indexOf(element, copy));
      const model::Register own{outer.address + *offset +
                                    copy * numberOf(element, "dimIncrement").value_or(0),
                                outer.name.empty() ? name : outer.name + "." + name,
                                numberOf(element, "resetValue").value_or(outer.reset)};
      if (textOf(element.name) == "register")
        registers.try_emplace(own.address, own);
      for (const xmlNode *inner :
           childrenOf(isPeripheral ? partOf(element, "registers") : &element))
        if (textOf(inner->name) == "register" || textOf(inner->name) == "cluster")
          add(*inner, own);
    }
  }

  const std::string &path;
  std::map<std::uint64_t, model::Register> registers;
  std::size_t count = 0;
};

} // namespace

std::vector<model::Register> readSvd(const std::string &path) {
  const std::string bytes = model::readBytes(path);
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      xmlReadMemory(bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr,
                    XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                        XML_PARSE_BIG_LINES),
      xmlFreeDoc);
  if (const xmlError *error = xmlGetLastError(); !document)
    throw model::InputError(
        {path, error ? static_cast<std::uint32_t>(error->line) : 0},
        "it is not XML" + (error ? ": " + llvm::StringRef(error->message).rtrim().str() : ""));
  return SvdReader(path).read(*xmlDocGetRootElement(document.get()));
}

} // namespace rbt::prepare
