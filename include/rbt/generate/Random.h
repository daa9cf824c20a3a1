#pragma once

#include <cstdint>

namespace rbt::generate {

/// A small, quick generator whose stream depends only on its seed, on every platform.
class Random {
public:
  explicit Random(std::uint64_t seed) : state(seed * 0x9E3779B97F4A7C15) {}

  std::uint64_t next() {
    state += 0xA0761D6478BD642F;
    const auto product = static_cast<unsigned __int128>(state) * (state ^ 0xE7037ED1A0B428DB);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }

  /// From 0 to limit - 1; 0 when the limit is 0.
  std::uint64_t below(std::uint64_t limit) {
    return static_cast<unsigned __int128>(next()) * limit >> 64;
  }

  bool oneIn(std::uint64_t chances) { return below(chances) == 0; }

  /// From 0 to limit - 1, with each number of binary digits about as likely.
  std::uint64_t mostlySmall(std::uint64_t limit) {
    const std::uint64_t cap = ~std::uint64_t{0} >> (63 - below(64 - __builtin_clzll(limit | 1)));
    return below(cap < limit ? cap + 1 : limit);
  }

  /// `items` must not be empty.
  template <class Items> const auto &pick(const Items &items) { return items[below(items.size())]; }

private:
  std::uint64_t state;
};

} // namespace rbt::generate
