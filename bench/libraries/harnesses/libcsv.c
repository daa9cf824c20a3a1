/* Parses the input, and writes each field back. */
#include <csv.h>
#include <stdint.h>

static void on_field(void *bytes, size_t size, void *file) {
  char quoted[64];
  csv_write(quoted, sizeof quoted, bytes, size);
  csv_fwrite(file, bytes, size);
}

static void on_row(int end, void *file) { fputc('\n', file); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static FILE *file;
  struct csv_parser parser;
  if (!file)
    file = fopen("/dev/null", "w");
  if (size < 1 || csv_init(&parser, data[0]))
    return 0;
  if (csv_parse(&parser, data + 1, size - 1, on_field, on_row, file) < size - 1)
    csv_strerror(csv_error(&parser));
  csv_fini(&parser, on_field, on_row, file);
  csv_free(&parser);
  return 0;
}
