/* Keeps a function from taking variable arguments that its test has not passed. */
#include "driver.h"
#include "rbt_support.h"

int rbt_took_final_null;

void rbt_take_argument(unsigned kind, int is_tested) {
  struct rbt_arguments *list = rbt_offered;
  if (!list)
    return;
  const unsigned at = list->taken++;
  if (at == list->count && list->ends_with_null && kind % 2) {
    rbt_took_final_null = !is_tested;
  } else if (at >= list->count || list->kinds[at] != kind) {
    rbt_offered = 0;
    rbt_abandon();
  }
}
