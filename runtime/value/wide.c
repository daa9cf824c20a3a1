/* What Clang calls to convert 128-bit integers on i386, whose libraries do not have it. */
#include "value.h"

#if defined __i386__ && defined __SIZEOF_INT128__
static const double high_unit = 0x1p64;

double __floatuntidf(rbt_bits a) {
  return (double)(rbt_unsigned_long)(a >> 64) * high_unit + (double)(rbt_unsigned_long)a;
}

double __floattidf(rbt_int a) { return a < 0 ? -__floatuntidf(-(rbt_bits)a) : __floatuntidf(a); }

float __floattisf(rbt_int a) { return (float)__floattidf(a); }

rbt_int __fixdfti(double a) {
  const double size = __builtin_fabs(a);
  const rbt_unsigned_long high = (rbt_unsigned_long)(size / high_unit);
  const rbt_bits whole =
      (rbt_bits)high << 64 | (rbt_unsigned_long)(size - (double)high * high_unit);
  return (rbt_int)(a < 0 ? -whole : whole);
}
#endif
