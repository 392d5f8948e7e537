# shellcheck shell=sh
# resolve_paths DIRECTORY...: prints each without symbolic links, or as given if it does not exist, ended by a zero byte.
for path; do
    ! cd -P "$path" >/dev/null 2>&1 || path=$PWD
    printf '%s\0' "$path"
done
