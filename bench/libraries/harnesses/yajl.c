/* Parses the input in two pieces and prints each event, then parses it as a tree. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>
#include <yajl/yajl_tree.h>

static int on_null(void *out) { return !yajl_gen_null(out); }
static int on_bool(void *out, int value) { return !yajl_gen_bool(out, value); }
static int on_integer(void *out, long long value) { return !yajl_gen_integer(out, value); }
static int on_double(void *out, double value) { return !yajl_gen_double(out, value); }
static int on_text(void *out, const unsigned char *text, size_t size) {
  return !yajl_gen_string(out, text, size);
}
static int on_map(void *out) { return !yajl_gen_map_open(out); }
static int on_map_end(void *out) { return !yajl_gen_map_close(out); }
static int on_array(void *out) { return !yajl_gen_array_open(out); }
static int on_array_end(void *out) { return !yajl_gen_array_close(out); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const yajl_callbacks callbacks = {on_null,    on_bool,  on_integer,  on_double,
                                           NULL,       on_text,  on_map,      on_text,
                                           on_map_end, on_array, on_array_end};
  char error[128];
  if (size < 1)
    return 0;
  const unsigned options = *data++;
  const size_t half = --size / 2;
  yajl_gen out = yajl_gen_alloc(NULL);
  yajl_gen_config(out, yajl_gen_beautify, options & 1);
  yajl_gen_config(out, yajl_gen_validate_utf8, options & 2);
  yajl_handle parser = yajl_alloc(&callbacks, NULL, out);
  yajl_config(parser, yajl_allow_comments, options & 4);
  yajl_config(parser, yajl_dont_validate_strings, options & 8);
  yajl_config(parser, yajl_allow_multiple_values, options & 16);
  if (yajl_parse(parser, data, half) || yajl_parse(parser, data + half, size - half) ||
      yajl_complete_parse(parser))
    yajl_free_error(parser, yajl_get_error(parser, 1, data, size));
  yajl_free(parser);
  yajl_gen_free(out);

  char *text = memcpy(calloc(size + 1, 1), data, size);
  yajl_tree_free(yajl_tree_parse(text, error, sizeof error));
  free(text);
  return 0;
}
