/* An invented Cortex-M4 part. */
#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

struct uart {
  volatile uint32_t status;
  volatile uint32_t data;
  volatile uint32_t divisor;
};

/* NOLINTBEGIN(performance-no-int-to-ptr): a register is a fixed address. */
#define UART ((struct uart *)0x40004000U)
#define RELAY (*(volatile uint32_t *)0x40020014U)
#define SENSOR (*(volatile uint32_t *)0x4001204CU)
#define TICK_RELOAD (*(volatile uint32_t *)0xE000E014U)
/* NOLINTEND(performance-no-int-to-ptr) */

enum { CORE_HZ = 16000000, UART_READY = 0x80, RELAY_ON = 0x20, SENSOR_BITS = 0xFFF };

#define ASSERT(condition)                                                                          \
  do {                                                                                             \
    if (!(condition))                                                                              \
      for (;;) {                                                                                   \
      }                                                                                            \
  } while (0)

#endif
