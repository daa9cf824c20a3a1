/* Loads each document of the input, and dumps it. */
#include <stdint.h>
#include <yaml.h>

static int discard(void *unused, unsigned char *bytes, size_t size) { return 1; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  yaml_document_t document;
  if (size < 1)
    return 0;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, data + 1, size - 1);
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output(&emitter, discard, NULL);
  yaml_emitter_set_canonical(&emitter, data[0] & 1);
  yaml_emitter_set_unicode(&emitter, data[0] & 2);
  /* The dump deletes the document, and an empty one closes the stream. */
  for (int more = yaml_emitter_open(&emitter); more && yaml_parser_load(&parser, &document);) {
    more = yaml_document_get_root_node(&document) != NULL;
    more &= yaml_emitter_dump(&emitter, &document);
  }
  yaml_emitter_delete(&emitter);
  yaml_parser_delete(&parser);
  return 0;
}
