/* Parses the input, and writes the settings back. */
#include <libconfig.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static FILE *file;
  config_t config;
  if (!file)
    file = fopen("/dev/null", "w");
  char *text = memcpy(calloc(size + 1, 1), data, size);
  config_init(&config);
  /* So that an @include finds no file of the machine's. */
  config_set_include_dir(&config, "no-such-folder");
  if (config_read_string(&config, text))
    config_write(&config, file);
  config_destroy(&config);
  free(text);
  return 0;
}
