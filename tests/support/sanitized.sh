# shellcheck shell=bash
# What ./run sanitize and ./run fuzz share.

# build PRESET [TARGET...]
build() {
  cmake --preset "$1" >/dev/null
  cmake --build "build-$1" --parallel "$(nproc)" -- "${@:2}"
}

# Runs a command that starts sanitized programs. Clang's runtimes before version 18 crash at random where the kernel
# spreads addresses over more than 28 bits, so that is switched off wherever it may be.
sanitized() {
  local fixed_addresses=(setarch --addr-no-randomize)
  "${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()
  UBSAN_OPTIONS="print_stacktrace=1 ${UBSAN_OPTIONS:-}" "${fixed_addresses[@]}" "$@"
}
