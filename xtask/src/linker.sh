#!/bin/sh
# Links a program against glibc 2.28. It lies in the folder into which maturin and zig were installed.
tools=$(dirname "$0")
PATH="$tools/ziglang:$PATH" exec "$tools/bin/maturin" zig cc -- -target "$(uname -m)-linux-gnu.2.28" "$@"
