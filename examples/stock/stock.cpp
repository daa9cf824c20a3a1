// There is one fault here for rbt to find.
#include "stock.h"

void Stock::deliver(const std::string &item, int count) { shelves[item] += count; }

bool Stock::take(const std::string &item, int count) {
  const auto shelf = shelves.find(item);
  if (shelf == shelves.end() || shelf->second < count)
    return false;
  shelf->second -= count;
  return true;
}

int Stock::available(const std::string &item) const {
  const auto shelf = shelves.find(item);
  return shelf == shelves.end() ? 0 : shelf->second;
}
