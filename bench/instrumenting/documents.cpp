// Builds, prints, parses and compares documents with nlohmann/json: templates and small functions.
#include <nlohmann/json.hpp>

#include <cstdio>

bool same(const std::string &one, const std::string &other) {
  return nlohmann::json::parse(one) == nlohmann::json::parse(other);
}

int main() {
  nlohmann::json orders = nlohmann::json::array();
  for (int id = 0; id < 10000; ++id)
    orders.push_back({{"id", id},
                      {"price", id * 0.37},
                      {"paid", id % 3 == 0},
                      {"note", "line\n\"" + std::to_string(id * id) + "\" é"},
                      {"parts", {id % 7, id % 11, nullptr}}});
  for (int round = 0; round < 8; ++round) {
    const std::string text = orders.dump(round % 3 - 1);
    const nlohmann::json parsed = nlohmann::json::parse(text);
    const nlohmann::json unpacked = nlohmann::json::from_cbor(nlohmann::json::to_cbor(parsed));
    std::printf("%zu %d\n", text.size(), int{unpacked == orders});
  }
}
