#!/usr/bin/env bash
# Builds the class-file fuzzer with AddressSanitizer and UBSan, and runs it: run.sh [SECONDS [LIBFUZZER OPTION...]]
# It needs clang-19 and libclang-rt-19-dev. The corpus and any failing input are kept in build/fuzz.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../../..")
jdk=${TOSCA_JDK_HOME:-/usr/lib/jvm/java-17-openjdk-amd64}
mkdir -p "$root/build/fuzz/corpus"
cd "$root/build/fuzz"

if [[ ! -d seeds ]]; then
  "$jdk/bin/jimage" extract --dir seeds --include 'regex:/java.base/(java/util/concurrent|java/lang/constant|sun/nio/fs)/.*' "$jdk/lib/modules"
  find seeds -type f -size +4k -delete
  # Short code with subroutines, after the three bytes of a handler.
  printf '\x00\x03\x06\xa8\x00\x07\xa8\x00\x04\xb1\x4b\xa9\x00' >seeds/subroutine
  printf '\x05\x08\x03\xa8\x00\x04\xb1\x4b\xa8\x00\x05\xa9\x00\x4c\xa9\x01' >seeds/nested
fi

nice clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -I"$root" "$root"/runtime/classfile/{,verifier/}*.cpp "$root"/runtime/base/{arena,fatal}.cpp \
  "$root/tests/classfile/fuzz/class_fuzzer.cpp" -lfmt -o class_fuzzer
nice ./class_fuzzer -max_total_time="${1:-60}" -max_len=4096 -timeout=20 "${@:2}" corpus seeds
