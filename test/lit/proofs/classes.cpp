// RUN: rbt instrument %s --unit quoted --unit caught --unit Gauge::read --unit low_bits --sanitize off -o %t
// RUN: %build/test/ask-every-goal %t 0 | %python %S/Inputs/marks.py %s
#include <string>

inline char first(const std::string &text) {
  return text.empty() ? '?' : text[0]; // never true
}

int quoted(const std::string &text) {
  if (text.empty())
    return 0;
  if (text == "null")
    return 1;
  return first(text);
}

static void check(int x) {
  if (x == 3)
    throw x;
}

int caught(int x) {
  bool failed = false;
  try {
    check(x);
  } catch (int) {
    failed = true;
  }
  return failed ? 1 : 2;
}

// A test's constructor takes the branch that `read` never does.
class Gauge {
public:
  explicit Gauge(int start) : level(limited(start)) {}
  int read() const { return limited(level & 7); }

private:
  static int limited(int value) { return value > 100 ? 100 : value; }
  int level;
};

// So does the destructor of an object that the test lets go.
static int halved(int value) { return value > 100 ? value / 2 : value; }
struct Ticket {
  explicit Ticket(int number) : number(number) {}
  ~Ticket() { number = halved(number); }
  int number;
};
int low_bits(const Ticket *ticket) { return halved(ticket->number & 7); }
