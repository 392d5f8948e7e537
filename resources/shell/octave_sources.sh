# shellcheck shell=sh disable=SC2016
# octave_sources KIB MAIN DIRECTORY...: prints the file MAIN, unless that is empty, and each .m file in the directories that
# may contain a parfor or spmd. Each entry is the NUL-terminated path and size, followed by the content.
max_kib=$1 main=$2
shift 2
{
    [ -z "$main" ] || printf '%s\0' "$main"
    for directory; do
        find "$directory/" -maxdepth 1 -name '*.m' -xtype f -size "-${max_kib}k" -exec grep -alZE '^[^%#]*\<(parfor|spmd)\>' {} + 2>/dev/null
    done
} |
    xargs -0r sh -c 'for file; do printf "%s\0%s\0" "$file" "$(wc -c <"$file")" && cat "$file"; done' sh
