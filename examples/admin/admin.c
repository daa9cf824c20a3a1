/* Staff log in, manage clients and send them mail. Three wrong passwords lock a login.
 * Unless FIXED is defined, the login prompt gives away which names exist. */
#include <stdbool.h>
#include <string.h>

enum { STAFF = 3, CLIENTS = 4, MAILBOX = 2, NOBODY = -1 };
enum prompt { ASK_NAME, ASK_PASSWORD, WELCOME };

struct client {
  bool exists;
  int manager;
  int letters;
};

static const char *const names[STAFF] = {"ann", "bob", "eve"};
static const int passwords[STAFF] = {1111, 2222, 3333};

static int failures[STAFF];
static struct client clients[CLIENTS];
static int named = NOBODY;
static int user = NOBODY;
static unsigned audit_entries; /* The specification leaves this out. */

enum prompt enter_name(const char *name) {
  named = NOBODY;
  for (int i = 0; i < STAFF; i++)
    if (strcmp(name, names[i]) == 0)
      named = i;
#ifndef FIXED
  if (named == NOBODY)
    return ASK_NAME;
#endif
  return ASK_PASSWORD;
}

enum prompt enter_password(int password) {
  const int who = named;
  named = NOBODY;
  audit_entries++;
  if (who == NOBODY || failures[who] == 3)
    return ASK_NAME;
  if (password != passwords[who]) {
    failures[who]++;
    return ASK_NAME;
  }
  failures[who] = 0;
  user = who;
  return WELCOME;
}

void log_out(void) { user = NOBODY; }

void add_client(unsigned id) {
  audit_entries++;
  clients[id] = (struct client){true, user, 0};
}

void remove_client(unsigned id) {
  audit_entries++;
  clients[id] = (struct client){false, 0, 0};
}

bool send_letter(unsigned id) {
  if (clients[id].letters == MAILBOX)
    return false;
  clients[id].letters++;
  return true;
}

void take_letter(unsigned id) { clients[id].letters--; }
