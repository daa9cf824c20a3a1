#include "rbt/model/Json.h"

#include "rbt/model/Files.h"

#include <algorithm>

namespace rbt::model {
namespace {

/// The library's message without its "[json.exception...]" tag.
std::string causeOf(const Json::exception &error) {
  const std::string message = error.what();
  return message.substr(message.find("] ") + 2);
}

} // namespace

void readJsonFile(const std::string &path, const std::function<void(const Json &)> &read) {
  const std::string text = readText(path);
  try {
    const Json json = Json::parse(text);
    if (const int format = json.at("format"); format > formatVersion)
      throw InputError({path}, "it has format " + std::to_string(format) +
                                   ", which a later version of rbt wrote");
    read(json);
  } catch (const Json::parse_error &error) {
    const auto end = text.begin() + std::min(error.byte, text.size());
    const auto line = static_cast<std::uint32_t>(1 + std::count(text.begin(), end, '\n'));
    throw InputError({path, line}, causeOf(error));
  } catch (const Json::exception &error) {
    throw InputError({path}, "not a file that rbt wrote: " + causeOf(error));
  }
}

void writeJsonFile(const std::string &path, const Json &object, int indent) {
  Json versioned = {{"format", formatVersion}};
  versioned.update(object);
  writeAtomically(path, dump(versioned, indent) + "\n");
}

std::string dump(const Json &json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace rbt::model
