#pragma once

#include <map>
#include <string>

/// The items on the shelves. One that has run out is not listed.
class Stock {
public:
  void deliver(const std::string &item, int count);
  /// Takes all that is asked for, or nothing.
  bool take(const std::string &item, int count);
  int available(const std::string &item) const;

private:
  std::map<std::string, int> shelves;
};
