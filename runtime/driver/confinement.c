/* Generated arguments include paths and process numbers. Where the kernel has Landlock, the tests
 * can change files only in their scratch folder and the temporary ones, and signal only each other.
 */
#include "driver.h"
#include "rbt_support.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the kernel gained after Debian 12's headers, with the version of Landlock that brought it.
 */
enum { REFER_VERSION = 2, TRUNCATE_VERSION = 3, SCOPE_VERSION = 6 };
enum { ACCESS_TRUNCATE = 1 << 14, SCOPE_SIGNAL = 1 << 1 };
struct ruleset {
  uint64_t files, network, scopes;
};

static void allow(long ruleset, const char *path, uint64_t access) {
  const struct landlock_path_beneath_attr rule = {
      access, (int)syscall(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC)};
  if (rule.parent_fd < 0)
    return;
  syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  syscall(SYS_close, rule.parent_fd);
}

void rbt_confine(void) {
  if (&rbt_writes_anywhere)
    return;
  const long version =
      syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  const uint64_t reading =
      LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
  const uint64_t changes = ((LANDLOCK_ACCESS_FS_REFER - 1) & ~reading) |
                           (version >= REFER_VERSION ? LANDLOCK_ACCESS_FS_REFER : 0) |
                           (version >= TRUNCATE_VERSION ? ACCESS_TRUNCATE : 0);
  const struct ruleset handled = {changes, 0, version >= SCOPE_VERSION ? SCOPE_SIGNAL : 0};
  const long ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0)
    return;
  allow(ruleset, ".", changes);
  allow(ruleset, "/tmp", changes);
  allow(ruleset, "/dev/shm", changes);
  allow(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_landlock_restrict_self, ruleset, 0);
  syscall(SYS_close, (int)ruleset);
}
