// The same contract as queue.sofl, as a RapidCheck state machine.
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <deque>

#include "queue.c"

using Model = std::deque<int>;
struct Queue {};

struct Push : rc::state::Command<Model, Queue> {
  int item = *rc::gen::arbitrary<int>();
  void apply(Model &model) const override {
    if (model.size() < CAPACITY)
      model.push_back(item);
  }
  void run(const Model &model, Queue &) const override {
    RC_ASSERT(push(item) == (model.size() < CAPACITY));
  }
};

struct Pop : rc::state::Command<Model, Queue> {
  void apply(Model &model) const override {
    if (!model.empty())
      model.pop_front();
  }
  void run(const Model &model, Queue &) const override {
    RC_ASSERT(pop() == (model.empty() ? -1 : model.front()));
  }
};

struct DropLast : rc::state::Command<Model, Queue> {
  void apply(Model &model) const override {
    if (!model.empty())
      model.pop_back();
  }
  void run(const Model &, Queue &) const override { drop_last(); }
};

int main() {
  return !rc::check([] {
    head = tail = count = 0;
    Queue queue;
    rc::state::check(Model(), queue, rc::state::gen::execOneOfWithArgs<Push, Pop, DropLast>());
  });
}
