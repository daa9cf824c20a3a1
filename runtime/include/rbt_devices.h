/* What stands between the code under test and its hardware: registers, assembly, waits and
 * interrupts. `rbt detach` copies this text, so it includes nothing. Valid from C89 to C++20. */
#ifndef RBT_DEVICES_H
#define RBT_DEVICES_H
#ifdef __cplusplus
extern "C" {
#define RBT_AUTO auto
#else
#define RBT_AUTO __auto_type
#endif

/* What the code's text shows of an access. */
enum {
  RBT_READS = 1,
  RBT_WRITES = 2,
  /* Its address is made of a number. */
  RBT_FIXED = 4,
  /* It is not volatile, so it keeps its value. */
  RBT_STEADY = 8,
  /* A member of a struct of registers, wherever that lies. */
  RBT_IN_BLOCK = 16,
  /* A variable, which an interrupt may change. */
  RBT_SHARED = 32,
  /* A loop may do nothing but wait for it to change. */
  RBT_AWAITED = 64,
  RBT_OF_TRUTH = 128,
  RBT_OF_POINTER = 256
};

/* An assignment that is under way. `bytes` is null unless it is to a register. */
struct rbt_pending {
  void *bytes;
  __UINTPTR_TYPE__ address;
  unsigned size;
  const char *name;
};

/* Gives the memory that stands for the place in this one access. `member` may be null. */
void *rbt_reach_place(const volatile void *place, unsigned size, unsigned how,
                      struct rbt_pending *pending, const char *member);
void rbt_end_write(const struct rbt_pending *pending);

/* A statement of another machine's assembly, then each of its inputs and outputs. */
void rbt_assembly(const char *mnemonics);
void rbt_assembly_input(__INT64_TYPE__ value);
__UINT64_TYPE__ rbt_assembly_output(unsigned size, unsigned how);

#define RBT_NAMED_REGISTER(zero) (__UINTPTR_TYPE__) rbt_assembly_output(sizeof(void *), 0)

/* In place of a loop that does nothing for ever. With a condition, it is that of an assertion. */
void rbt_halt(const char *condition, const char *file, unsigned line);
/* At the start of each turn of a loop that nothing leaves. After a few, the test ends. */
void rbt_take_turn(void);
/* How often the code has asked for a switch of tasks. A loop that goes round after one waits for
 * another task, and so ends the test. */
unsigned rbt_switches(void);
/* Drops the test, as a register's value is about to be used as a pointer. */
void rbt_refuse_address(void);

#ifdef __cplusplus
}
#endif

/* An lvalue stands between RBT_PLACE and RBT_PLACED, and an assignment to it between RBT_WRITING
 * and RBT_WRITTEN. To a proof, each such read may give anything. */
/* clang-format off */
#define RBT_PLACE (*__extension__({ RBT_AUTO rbt_place = &(
#ifdef RBT_PROOF
#define RBT_PLACED(offset, size, how, pending, member) ); (volatile __typeof__(*rbt_place) *)rbt_place; }))
#define RBT_WRITING (
#define RBT_WRITTEN )
#define RBT_HALT(condition, file, line) ((void)0)
#define RBT_TURN() ((void)0)
#define RBT_TRY
#define RBT_RETRY
#define RBT_UNKNOWN_ADDRESS() ((void)0)
#else
#define RBT_PLACED(offset, size, how, pending, member) );                                          \
  (__typeof__(rbt_place))((char *)rbt_reach_place(                                                 \
      (const volatile void *)((__UINTPTR_TYPE__)rbt_place + (offset)), size, how, pending, member) \
      - (offset)); }))
#define RBT_WRITING __extension__({                                                                \
  struct rbt_pending rbt_pending __attribute__((__cleanup__(rbt_end_write))) = {0, 0, 0, 0}; (
#define RBT_WRITTEN ); })
#define RBT_HALT rbt_halt
#define RBT_TURN rbt_take_turn
#define RBT_TRY const unsigned rbt_switched = rbt_switches();
#define RBT_RETRY if (rbt_switched != rbt_switches()) rbt_halt(0, 0, 0);
#define RBT_UNKNOWN_ADDRESS rbt_refuse_address
#endif
/* clang-format on */

#endif
