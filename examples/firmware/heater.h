#ifndef HEATER_H
#define HEATER_H

#include <stdint.h>

enum mode { MODE_OFF, MODE_ECO, MODE_COMFORT };

void serial_start(uint32_t baud);
void serial_send(char byte);

void ticks_start(void);
uint64_t ticks_now(void);
void ticks_wait(uint8_t ticks);

/* In tenths of a degree. */
int heater_temperature(void);
int heater_goal(enum mode mode);
void heater_control(enum mode mode);
void heater_stop(void);

#endif
