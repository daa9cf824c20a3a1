/* Keeps a function from taking variable arguments that its test has not passed. */
#include "rbt_support.h"

struct rbt_arguments *rbt_offered;

void rbt_take_argument(unsigned kind) {
  struct rbt_arguments *list = rbt_offered;
  if (!list)
    return;
  const unsigned at = list->taken++;
  const int is_final_null = at == list->count && list->ends_with_null && kind % 2;
  if (!is_final_null && (at >= list->count || list->kinds[at] != kind)) {
    rbt_offered = 0;
    rbt_abandon();
  }
}
