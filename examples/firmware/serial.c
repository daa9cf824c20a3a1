#include "chip.h"
#include "heater.h"

void serial_start(uint32_t baud) {
  ASSERT(baud >= 300);
  UART->divisor = CORE_HZ / baud;
}

void serial_send(char byte) {
  while (!(UART->status & UART_READY)) {
  }
  UART->data = (uint8_t)byte;
}
