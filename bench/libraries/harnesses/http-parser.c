/* Parses the input as a message, to its end, and as a URL. */
#include <http_parser.h>

static int on_event(http_parser *parser) { return http_should_keep_alive(parser) < 0; }
static int on_data(http_parser *parser, const char *bytes, size_t size) { return 0; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const http_parser_settings settings = {on_event, on_data, on_data,  on_data,  on_data,
                                                on_event, on_data, on_event, on_event, on_event};
  http_parser parser;
  struct http_parser_url url;
  if (size < 2)
    return 0;
  const char *text = (const char *)data + 1;
  http_parser_init(&parser, data[0] % 3);
  http_parser_execute(&parser, &settings, text, size - 1);
  http_parser_execute(&parser, &settings, NULL, 0);
  http_errno_description(HTTP_PARSER_ERRNO(&parser));
  http_method_str(parser.method);
  http_parser_url_init(&url);
  http_parser_parse_url(text, size - 1, data[0] & 4, &url);
  return 0;
}
