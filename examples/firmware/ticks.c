#include "chip.h"
#include "heater.h"

static volatile uint32_t low, high;

void SysTick_Handler(void) {
  if (++low == 0)
    ++high;
}

void ticks_start(void) { TICK_RELOAD = (CORE_HZ / 1000) - 1; }

/* The fault: the interrupt can come between the two reads. */
uint64_t ticks_now(void) {
  const uint64_t upper = high;
  return upper << 32 | low;
}

void ticks_wait(uint8_t ticks) {
  const uint32_t start = low;
  while (low - start < ticks)
    __asm__ volatile("wfi");
}
