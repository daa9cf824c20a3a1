// Correct functions of the kinds that people write. Every goal can be reached, and none may fail.
#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace shop {
enum class Size : char { Small = 's', Large = 'l' };

int price(int n) { return n > 10 ? 1 : 2; }

int price(long n) { return n > 10 ? 3 : 4; }

int price(Size s, bool gift = false) { return s == Size::Large || gift ? 5 : 6; }

int price(const char *s) { return *s ? 1 : 0; }

int price(const std::string &s) { return s.empty() ? 1 : 0; }

struct Item {
  std::string name;
  int count = 1;
  std::vector<int> tags;
  std::optional<double> weight;
};

int heavy(const std::vector<Item> &items) {
  int n = 0;
  for (auto &i : items)
    if (i.weight && *i.weight > 5 && i.name == "x")
      ++n;
  return n;
}

Item rename(Item i, std::string_view to) {
  if (!to.empty())
    i.name = to;
  return i;
}

int lookup(const std::map<std::string, int> &m, const std::string &k) {
  auto f = m.find(k);
  return f == m.end() ? -1 : f->second;
}

int sizes(const std::unordered_map<int, std::vector<bool>> &m, std::set<char> s,
          std::deque<std::pair<int, bool>> d) {
  return m.size() > 1 && s.count('q') && !d.empty() && d[0].second ? 1 : 0;
}

int kind(const std::variant<std::monostate, int, std::string> &v) {
  if (auto *i = std::get_if<int>(&v))
    return *i > 3 ? 1 : 0;
  return v.index() ? 2 : 3;
}

std::tuple<int, bool> swap2(std::tuple<bool, int> t) {
  if (std::get<0>(t))
    return {1, true};
  return {std::get<1>(t), false};
}

int first(std::span<const int> s, std::array<int, 2> a) {
  return !s.empty() && s[0] == a[1] ? 1 : 0;
}

int own(std::unique_ptr<Item> p, std::shared_ptr<int> q) { return p && p->count > *q ? 1 : 0; }

int apply(const std::function<bool(int)> &f, int v) { return f(v) ? 1 : 0; }

int parse(std::istream &in) {
  int v;
  return in >> v ? v : -1;
}

void print(std::ostream &out, int v) {
  if (v)
    out << v;
}

void evens(std::vector<int> &v) {
  std::erase_if(v, [](int x) { return x % 2 ? true : false; });
}

bool late(std::chrono::milliseconds d) { return d.count() > 500 ? true : false; }

int total(std::initializer_list<int> l) { return l.size() > 1 ? 1 : 0; }

int span_of(std::vector<int>::const_iterator first, std::vector<int>::const_iterator last) {
  int n = 0;
  for (; first != last; ++first)
    if (*first == 4)
      ++n;
  return n;
}

template <class T> T biggest(const std::vector<T> &v) {
  T b{};
  for (auto &x : v)
    if (x > b)
      b = x;
  return b;
}

int use() { return biggest<int>({1}) + int(biggest<double>({2})); }

struct Rule {
  virtual ~Rule() = default;
  virtual bool allows(int) const = 0;
};

bool permitted(const Rule &r, int v) { return v != 0 && r.allows(v) ? true : false; }

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const = 0;

  bool round() const { return sides() == 0 ? true : false; }
};

struct Circle : Shape {
  int sides() const override { return 0; }
};

class Polygon : public Shape {
  int n;

public:
  explicit Polygon(int n) : n(n < 3 ? 3 : n) {}

  int sides() const override { return n; }
};

int corners(const std::vector<std::unique_ptr<Shape>> &all) {
  int n = 0;
  for (auto &s : all)
    if (s->sides() > 4)
      ++n;
  return n;
}

class Account {
  std::string owner;
  long balance = 0;
  const Rule &rule;

public:
  Account(std::string o, const Rule &r) : owner(std::move(o)), rule(r) {}

  void deposit(int a) {
    if (a > 0 && rule.allows(a))
      balance += a;
  }

  bool withdraw(int a) {
    if (a <= 0 || a > balance)
      return false;
    balance -= a;
    return true;
  }

  long total() const { return balance > 1000 ? 1000 : balance; }

  bool operator<(const Account &o) const { return balance < o.balance ? true : false; }

  explicit operator bool() const { return balance ? true : false; }
};

class Buffer {
  char *data;
  std::size_t size;

public:
  explicit Buffer(unsigned char n) : data(new char[n]()), size(n) {}

  Buffer(const Buffer &o) : data(new char[o.size]), size(o.size) {
    std::copy(o.data, o.data + size, data);
  }

  Buffer(Buffer &&o) noexcept : data(o.data), size(o.size) {
    o.data = nullptr;
    o.size = 0;
  }

  Buffer &operator=(Buffer o) {
    std::swap(data, o.data);
    std::swap(size, o.size);
    return *this;
  }

  ~Buffer() { delete[] data; }

  char at(std::size_t i) const {
    if (i >= size)
      return 0;
    return data[i];
  }
};

struct Tree {
  int key;
  std::unique_ptr<Tree> left, right;
};

int height(const Tree *t) {
  return t ? 1 + std::max(height(t->left.get()), height(t->right.get())) : 0;
}

struct Menu {
  std::string title;
  std::vector<Menu> children;
};

int leaves(const Menu &m) {
  int n = m.children.empty() ? 1 : 0;
  for (auto &c : m.children)
    n += leaves(c);
  return n;
}

class Registry {
  Registry() = default;
  std::set<int> ids;

public:
  static Registry &instance() {
    static Registry r;
    return r;
  }

  bool add(int id) { return ids.insert(id).second ? true : false; }
};

template <class T, int N> class Fixed {
  T a[N]{};
  int n = 0;

public:
  bool push(T v) {
    if (n == N)
      return false;
    a[n++] = v;
    return true;
  }
};

bool fill() {
  Fixed<short, 3> f;
  return f.push(1);
}

struct Vec {
  double x, y;

  Vec(double x, double y) : x(x), y(y) {}
};

Vec operator+(const Vec &a, const Vec &b) { return a.x > 0 ? Vec(a.x + b.x, a.y + b.y) : b; }
class Document;

class Element {
  friend class Document;
  int depth;

  explicit Element(int depth) : depth(depth) {}

public:
  bool isDeep() const { return depth > 9 ? true : false; }
};

class Document {
  std::vector<std::unique_ptr<Element>> all;

public:
  Element *newElement(int depth) { return all.emplace_back(new Element(depth)).get(); }
};
} // namespace shop
