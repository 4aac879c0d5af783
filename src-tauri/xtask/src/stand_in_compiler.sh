#!/bin/sh
# Stands in for a C compiler and an archiver. Clippy links nothing, so empty files will do.
previous=
for word in "$@"; do
  case "$previous" in -o) : >"$word" ;; esac
  case "$word" in
    -Fo?*) : >"${word#-Fo}" ;;
    -out:*) printf '!<arch>\n' >"${word#-out:}" ;;
    *.a) printf '!<arch>\n' >"$word" ;;
    # Windows resources pass through the preprocessor, and llvm-rc then reads them.
    *.rc) cat "$word" && exit ;;
  esac
  previous=$word
done
case " $* " in *" -E "*) echo clang ;; esac
