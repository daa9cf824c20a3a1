/* The Gregorian calendar, with one fault for rbt to find. */
#include "calendar.h"

bool is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

int days_in_month(int year, int month) {
  switch (month) {
  case 2: return is_leap_year(year) ? 29 : 28;
  case 4:
  case 6:
  case 9:
  case 11: return 30;
  default: return 31;
  }
}

int day_of_year(int year, int month, int day) {
  static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  int number = before[month - 1] + day;
  if (month >= 2 && is_leap_year(year))
    number++;
  return number;
}
