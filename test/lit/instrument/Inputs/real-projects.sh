#!/bin/bash
# real-projects.sh FOLDER [SAMPLE]...
# Measures Debian's googletest through its own CMake project while it runs the samples with these
# numbers (default: all), which must pass. With no numbers, also a program that uses nlohmann/json.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../../../..")
mkdir -p "$1"
cd "$1"
shift

project=/usr/src/googletest/googletest
cmake -S $project/.. -B build -G Ninja -Dgtest_build_samples=ON -DBUILD_GMOCK=OFF \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON > /dev/null

measure() {
  rbt-instrument --keep-main -p build $project/src/gtest-all.cc "$@" -o out 2> log || { cat log; exit 1; }
  out/target --gtest_brief=1 | grep PASSED
  rbt-report out --format lcov -o lcov.info
  echo "$(grep -c '^BRDA:.*,[1-9][0-9]*$' lcov.info) branches taken"
}

# The last two have a main of their own.
with_gtest_main=()
for sample in ${@:-1 2 3 4 5 6 7 8 9 10}; do
  if ((sample < 9)); then
    with_gtest_main+=("$project/samples/sample${sample}_unittest.cc")
  else
    measure "$project/samples/sample${sample}_unittest.cc"
  fi
done
measure $project/src/gtest_main.cc "${with_gtest_main[@]}"
(($# == 0)) || exit 0

# In a system folder the header would get no probes.
mkdir -p include
ln -sfn /usr/include/nlohmann include/nlohmann
clang++-19 "$root/bench/instrumenting/documents.cpp" -o plain
rbt-instrument --keep-main "$root/bench/instrumenting/documents.cpp" -o documents -- -Iinclude
diff <(./plain) <(documents/target)
rbt-report documents --format lcov | grep -c '^SF:.*nlohmann'
