#pragma once

#include <stdbool.h>

bool is_leap_year(int year);

/* `month` is from 1 to 12. */
int days_in_month(int year, int month);

/* The first of January is day 1. */
int day_of_year(int year, int month, int day);
