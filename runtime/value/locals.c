/* Finds functions' static locals, which no code outside them can name, in the program's own symbol
 * table. Clang calls one of C `function.name`, gcc `name.1`, and both call one of C++
 * `_ZZ8functionvE4name`, with one more Z inside each lambda. */
#include "rbt_access.h"
#include "rbt_memory.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct local {
  const char *symbol, *file;
  unsigned long start, bytes;
  /* Of one that is initialised when it is first reached: not 0 from then on. */
  const unsigned char *guard;
  char name[64];
} *locals;
static size_t local_count;
static int has_symbols;

/* System calls, since the program may have stubs in place of the library's functions. */
static const char *map_program(void) {
  const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  const long size = syscall(SYS_lseek, file, 0L, SEEK_END);
  const char *image = file < 0 ? NULL : rbt_map_pages(size, file);
  syscall(SYS_close, file);
  return image;
}

struct placement {
  unsigned long image, thread_locals;
};

/* The program itself comes first. */
static int note_placement(struct dl_phdr_info *object, size_t size, void *into) {
  const struct placement found = {object->dlpi_addr, (unsigned long)object->dlpi_tls_data};
  (void)size;
  *(struct placement *)into = found;
  return 1;
}

static int is_guard(const char *symbol) { return strncmp(symbol, "_ZGVZ", 5) == 0; }

static int may_be_local(const char *symbol) {
  return is_guard(symbol) || strncmp(symbol, "_ZZ", 3) == 0 ||
         (strchr(symbol, '.') && strncmp(symbol, "__", 2) != 0);
}

static void collect(const char *image, const ElfW(Shdr) * sections, const ElfW(Shdr) * table) {
  const ElfW(Sym) *symbols = (const ElfW(Sym) *)(image + table->sh_offset);
  const size_t count = table->sh_size / sizeof *symbols;
  const char *file = "";
  struct placement placement;
  dl_iterate_phdr(note_placement, &placement);
  locals = (struct local *)calloc(count, sizeof *locals);
  has_symbols = locals != NULL;
  for (const ElfW(Sym) *symbol = symbols; locals && symbol < symbols + count; symbol++) {
    const char *name = image + sections[table->sh_link].sh_offset + symbol->st_name;
    const int type = ELF64_ST_TYPE(symbol->st_info);
    if (type == STT_FILE)
      file = name;
    if ((type != STT_OBJECT && type != STT_TLS) || symbol->st_shndx >= SHN_LORESERVE ||
        !(sections[symbol->st_shndx].sh_flags & SHF_WRITE) || !may_be_local(name))
      continue;
    struct local *local = &locals[local_count++];
    local->symbol = name;
    local->file = file;
    local->start = symbol->st_value + (type == STT_TLS ? placement.thread_locals : placement.image);
    local->bytes = symbol->st_size;
  }
}

__attribute__((constructor)) static void find_locals(void) {
  const char *image = map_program();
  if (!image)
    return;
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image;
  const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(image + header->e_shoff);
  for (int i = 0; i < header->e_shnum; i++)
    if (sections[i].sh_type == SHT_SYMTAB)
      collect(image, sections, &sections[i]);
  for (const struct local *guard = locals; guard != locals + local_count; guard++)
    for (size_t i = 0; is_guard(guard->symbol) && i < local_count; i++)
      if (strcmp(locals[i].symbol + 2, guard->symbol + 4) == 0)
        locals[i].guard = (const unsigned char *)guard->start;
}

static const char *base_name(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The symbol from the variable's own name on, or null if it is not the function's. */
static const char *name_within(const struct local *local, const char *function, const char *file) {
  const char *symbol = local->symbol;
  const int is_mangled = strncmp(symbol, "_ZZ", 3) == 0;
  if (is_mangled)
    symbol += 1 + strspn(symbol + 1, "Z");
  if (strncmp(symbol, function, strlen(function)) == 0)
    return symbol + strlen(function);
  const char *dot = is_mangled ? NULL : strchr(symbol, '.');
  return dot && file && isdigit((unsigned char)dot[1]) &&
                 strcmp(base_name(local->file), base_name(file)) == 0
             ? symbol
             : NULL;
}

static void take_name(struct local *local, const char *rest) {
  char *name;
  const long length = strtol(rest, &name, 10);
  snprintf(local->name, sizeof local->name, "%.*s",
           (int)(length ? length : (long)strcspn(name, ".")), name);
}

void rbt_view_static_locals(const char *function, const char *file, unsigned long largest) {
  rbt_view.has_unseen |= !has_symbols;
  for (struct local *local = locals; local != locals + local_count; local++) {
    const char *rest = name_within(local, function, file);
    if (!rest || (local->guard && !*local->guard))
      continue;
    if (!local->name[0]) {
      take_name(local, rest);
      /* Under AddressSanitizer a symbol includes its red zone. */
      local->bytes = rbt_unpoisoned_bytes(local->start, local->bytes);
    }
    if (local->bytes > largest)
      rbt_view.has_unseen = 1;
    else if (local->bytes)
      rbt_view_variable(local->name, (const void *)local->start, 1, local->bytes);
  }
}
