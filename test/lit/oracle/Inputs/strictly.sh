# strictly.sh EXPORT SOURCE_ROOT: builds an exported suite without a warning by gcc and by Clang,
# and runs it.
set -e
cd "$1"
strict="-Wall -Wextra -Werror -D_GNU_SOURCE -Irbt -iquote $2"
gcc $strict -c rbt/*.c
clang $strict -fsyntax-only rbt/*.c
for compiler in gcc clang; do
  $compiler $strict ./*_test.c ./*.o -lm -ldl -pthread -o suite
  ./suite
done
