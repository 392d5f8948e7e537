# shellcheck shell=sh
# list_folder DIRECTORY: prints HOME, DIRECTORY, and its entries prefixed by their type, each NUL-terminated.
cd "$1" >/dev/null && printf '%s\0' "$HOME" "$PWD" && find . -mindepth 1 -maxdepth 1 ! -name '.*' -printf '%Y%f\0' | head -c 200000
