#include "heater.h"
#include "chip.h"

int heater_temperature(void) { return ((int)(SENSOR & SENSOR_BITS) / 4) - 200; }

int heater_goal(enum mode mode) {
  switch (mode) {
  case MODE_OFF: return 50;
  case MODE_ECO: return 170;
  case MODE_COMFORT: return 210;
  default: return 0;
  }
}

void heater_stop(void) {
  __asm__ volatile("cpsid i");
  RELAY &= ~(uint32_t)RELAY_ON;
  __asm__ volatile("cpsie i");
  serial_send('0');
}

void heater_control(enum mode mode) {
  if (heater_temperature() >= heater_goal(mode)) {
    heater_stop();
    return;
  }
  RELAY |= RELAY_ON;
  serial_send('1');
}
