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

Json parseJsonFile(const std::string &path) {
  const std::string text = readText(path);
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error &error) {
    const auto end = text.begin() + std::min(error.byte, text.size());
    const auto line = static_cast<std::uint32_t>(1 + std::count(text.begin(), end, '\n'));
    throw InputError({path, line}, causeOf(error));
  } catch (const Json::exception &error) {
    throw InputError({path}, causeOf(error));
  }
}

void readJsonFile(const std::string &path, const std::function<void(const Json &)> &read) {
  const Json json = parseJsonFile(path);
  if (!json.contains("format"))
    throw InputError({path},
                     "expected an object with \"format\": " + std::to_string(formatVersion));
  try {
    if (const int format = json["format"]; format > formatVersion)
      throw InputError({path}, "it has format " + std::to_string(format) +
                                   ", which a later version of rbt wrote");
    read(json);
  } catch (const Json::exception &error) {
    throw InputError({path}, "not a file that rbt wrote: " + causeOf(error));
  }
}

void writeJsonFile(const std::string &path, Json object, int indent) {
  Json versioned = {{"format", formatVersion}};
  versioned.get_ref<Json::object_t &>().reserve(object.size() + 1);
  for (auto &[key, value] : object.get_ref<Json::object_t &>())
    versioned[key] = std::move(value);
  writeAtomically(path, dump(versioned, indent) + "\n");
}

Json objectWithRoomFor(std::string_view keys) {
  Json object(Json::value_t::object);
  object.get_ref<Json::object_t &>().reserve(std::ranges::count(keys, ',') + 1);
  return object;
}

std::string dump(const Json &json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace rbt::model
