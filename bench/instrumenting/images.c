/* Draws a picture, then encodes and decodes it with stb: tight loops over bytes. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_image_write.h"

enum { SIDE = 768, CHANNELS = 3, ROUNDS = 3 };

static unsigned char picture[SIDE * SIDE * CHANNELS];
static unsigned char encoded[2 * sizeof picture];
static int encoded_size;

static void append(void *context, void *bytes, int size) {
  (void)context;
  memcpy(encoded + encoded_size, bytes, (size_t)size);
  encoded_size += size;
}

static unsigned decode(void) {
  int width, height, channels;
  unsigned char *pixels =
      stbi_load_from_memory(encoded, encoded_size, &width, &height, &channels, 0);
  unsigned sum = 0;
  for (int i = 0; i < width * height * channels; i++)
    sum = sum * 31 + pixels[i];
  stbi_image_free(pixels);
  encoded_size = 0;
  return sum;
}

int main(void) {
  for (unsigned i = 0; i < sizeof picture; i++)
    picture[i] =
        (unsigned char)((i % (SIDE * CHANNELS)) * (i / (SIDE * CHANNELS)) / 512 + (i * i >> 29));
  for (int round = 0; round < ROUNDS; round++) {
    stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
    printf("png %u\n", decode());
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 80 + round);
    printf("jpeg %u\n", decode());
  }
  return 0;
}
