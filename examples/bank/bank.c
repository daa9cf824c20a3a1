/* A bank keeps its clients in a list, their accounts in an array, and who owns what in a doubly
 * linked list that points into both. With -DFAULTY, open_account forgets a back link. */
#include <stdlib.h>
#include <string.h>

enum { MAX_ACCOUNTS = 100 };
enum status { DONE, CLIENT_EXISTS, ACCOUNT_EXISTS, NO_ACCOUNT };

struct client {
  int uid;
  int age;
  char *name;
  struct client *next;
};

struct account {
  char *number;
  long cents;
};

struct owner {
  int *uid;
  char *number;
  struct owner *next, *prev;
};

static struct client *client_list;
static struct account ledger[MAX_ACCOUNTS];
static int ledger_used;
static struct owner *owner_list;

static struct account *find_account(const char *number) {
  for (int i = 0; i < ledger_used; i++)
    if (strcmp(ledger[i].number, number) == 0)
      return &ledger[i];
  return NULL;
}

enum status open_account(int uid, const char *name, const char *number) {
  for (const struct client *other = client_list; other; other = other->next)
    if (other->uid == uid)
      return CLIENT_EXISTS;
  if (find_account(number))
    return ACCOUNT_EXISTS;

  struct client *client = malloc(sizeof *client);
  *client = (struct client){uid, 0, strdup(name), client_list};
  client_list = client;

  struct account *account = &ledger[ledger_used++];
  *account = (struct account){strdup(number), 0};

  struct owner *owner = malloc(sizeof *owner);
  *owner = (struct owner){&client->uid, account->number, owner_list, NULL};
#ifndef FAULTY
  if (owner_list)
    owner_list->prev = owner;
#endif
  owner_list = owner;
  return DONE;
}

enum status deposit(const char *number, int cents) {
  struct account *account = find_account(number);
  if (!account)
    return NO_ACCOUNT;
  account->cents += cents;
  return DONE;
}
