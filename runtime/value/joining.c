/* Several values in one string, and strings as the lines of a file. */
#include "rbt_binding.h"
#include "value.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __linux__
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

enum { NUMBER_BYTES = 64 };

static rbt_value text_of(rbt_value piece) {
  char digits[NUMBER_BYTES] = "";
  if (piece.kind == RBT_IS_CHAR)
    return rbt_sequence(1, piece);
  if (piece.kind > RBT_IS_REAL)
    return piece;
  rbt_show(digits, sizeof digits, piece);
  return rbt_of_string(digits);
}

rbt_value rbt_join(rbt_value pieces) {
  rbt_value text = rbt_new_sequence(0);
  for (int i = 0; i < pieces.size; i++)
    text = rbt_conc(text, text_of(pieces.as.items[i]));
  text = rbt_into_string(text);
  rbt_note(text, pieces);
  return text;
}

static rbt_value stretch(rbt_value text, int from, int to) { return rbt_slice(text, from + 1, to); }

static int has_at(rbt_value text, int at, rbt_value fixed) {
  return at + fixed.size <= text.size && rbt_equal(stretch(text, at, at + fixed.size), fixed);
}

static rbt_value number_of(rbt_value text, int is_real) {
  char digits[NUMBER_BYTES] = "";
  char *end;
  if (text.size == 0 || text.size >= NUMBER_BYTES)
    return rbt_nil();
  for (int i = 0; i < text.size; i++)
    digits[i] = (char)text.as.items[i].as.low;
  const rbt_value number = is_real            ? rbt_of_real(strtod(digits, &end))
                           : digits[0] == '-' ? rbt_of_int(strtoll(digits, &end, 10))
                                              : rbt_of_int(strtoull(digits, &end, 10));
  return *end ? rbt_nil() : number;
}

/* A piece that is not fixed reaches to the next fixed one, or to the end. */
static int end_of_piece(rbt_value text, int at, rbt_value pattern, int piece) {
  if (pattern.as.items[piece].as.low == 'c')
    return at + 1;
  if (piece + 1 == pattern.size || pattern.as.items[piece + 1].kind == RBT_IS_CHAR)
    return text.size;
  while (at < text.size && !has_at(text, at, pattern.as.items[piece + 1]))
    at++;
  return at;
}

rbt_value rbt_split(rbt_value text, rbt_value pattern) {
  const rbt_value noted = rbt_noted(text);
  if (noted.size == pattern.size)
    return noted;
  const rbt_value pieces = rbt_new_sequence(pattern.size);
  int at = 0;
  for (int i = 0; i < pieces.size; i++) {
    const rbt_value wanted = pattern.as.items[i];
    const int is_fixed = wanted.kind != RBT_IS_CHAR;
    const int end = is_fixed ? at + wanted.size : end_of_piece(text, at, pattern, i);
    if (end > text.size || (is_fixed && !has_at(text, at, wanted)))
      return rbt_nil();
    rbt_value piece = stretch(text, at, end);
    if (!is_fixed && wanted.as.low != 's')
      piece = wanted.as.low == 'c' ? piece.as.items[0] : number_of(piece, wanted.as.low == 'r');
    if (rbt_is_nil(piece))
      return piece;
    pieces.as.items[i] = piece;
    at = end;
  }
  return at == text.size ? pieces : rbt_nil();
}

const rbt_word *rbt_words_of(rbt_value text) {
  rbt_word *words = (rbt_word *)rbt_new_items(text.size + 1);
  words[0] = text.size;
  for (int i = 0; i < text.size; i++)
    words[i + 1] = text.as.items[i].as.low;
  return words;
}

void rbt_write_lines(const char *path, rbt_value lines) {
#ifdef __linux__
  /* Truncating a file makes some file systems wait for the disk. The C library's functions that
   * delete files may be stubs. */
  syscall(SYS_unlinkat, AT_FDCWD, path, 0);
#endif
  FILE *file = rbt_is_nil(lines) ? NULL : fopen(path, "w");
  if (!file)
    return;
  for (int line = 0; line < lines.size; line++) {
    const rbt_value text = lines.as.items[line];
    for (int i = 0; i < text.size; i++)
      fputc((int)text.as.items[i].as.low, file);
    fputc('\n', file);
  }
  fclose(file);
}

rbt_value rbt_read_lines(const char *path) {
  FILE *file = fopen(path, "r");
  rbt_value lines = rbt_new_sequence(0), line = rbt_new_sequence(0);
  if (!file)
    return rbt_nil();
  for (int code = fgetc(file); code != EOF || line.size; code = fgetc(file)) {
    if (code != '\n' && code != EOF) {
      rbt_append(&line, rbt_of_char(code));
    } else {
      rbt_append(&lines, rbt_into_string(line));
      line = rbt_new_sequence(0);
    }
  }
  fclose(file);
  return lines;
}
