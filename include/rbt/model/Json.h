// Versioned JSON files. Slow to compile: include it only where JSON is read or written.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>

template <class T> struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json> static void to_json(Json &json, const std::optional<T> &value) {
    json = value ? Json(*value) : Json(nullptr);
  }
  template <class Json> static void from_json(const Json &json, std::optional<T> &value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.template get<T>());
  }
};

namespace rbt::model {

/// Objects keep their keys in the order written.
using Json = nlohmann::ordered_json;

/// The version in the "format" key of every file that rbt stores.
inline constexpr int formatVersion = 1;

/// Any JSON. Bad syntax becomes an InputError with the file and the line.
Json parseJsonFile(const std::string &path);

/// Hands the file's object to `read`. Bad syntax, a later format and anything that `read` finds
/// missing or mistyped become an InputError that names the file.
void readJsonFile(const std::string &path, const std::function<void(const Json &)> &read);

/// Writes the object atomically, with "format" as its first key.
void writeJsonFile(const std::string &path, Json object, int indent = -1);

/// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json &json, int indent = -1);

/// An empty object with room for the keys of a list with commas. One that grows copies its values.
Json objectWithRoomFor(std::string_view keys);

} // namespace rbt::model

/// Defines to_json and from_json for a struct, one key for each member listed. A key that is
/// absent leaves its member as it is.
#define RBT_JSON(Type, ...)                                                                        \
  [[maybe_unused]] inline void to_json(::rbt::model::Json &nlohmann_json_j,                        \
                                       const Type &nlohmann_json_t) {                              \
    nlohmann_json_j = ::rbt::model::objectWithRoomFor(#__VA_ARGS__);                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                       \
  }                                                                                                \
  RBT_FROM_JSON(Type, __VA_ARGS__)

/// The same, but it writes only the members that differ from those of a new object.
#define RBT_SPARSE_JSON(Type, ...)                                                                 \
  [[maybe_unused]] inline void to_json(::rbt::model::Json &json, const Type &value) {              \
    static const Type blank;                                                                       \
    json = ::rbt::model::Json::object();                                                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RBT_JSON_WRITE_IF_SET, __VA_ARGS__))                  \
  }                                                                                                \
  RBT_FROM_JSON(Type, __VA_ARGS__)
#define RBT_JSON_WRITE_IF_SET(member)                                                              \
  if (value.member != blank.member)                                                                \
    json[#member] = value.member;

#define RBT_FROM_JSON(Type, ...)                                                                   \
  [[maybe_unused]] inline void from_json(const ::rbt::model::Json &json,                           \
                                         std::type_identity_t<Type> &value) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RBT_JSON_READ, __VA_ARGS__))                          \
  }
#define RBT_JSON_READ(member)                                                                      \
  if (auto found = json.find(#member); found != json.end())                                        \
    found->get_to(value.member);

namespace rbt::model {
RBT_JSON(Place, file, line, column)
} // namespace rbt::model
