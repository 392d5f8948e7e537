# shellcheck shell=sh
# outputs DIRECTORY KIB RECORD PATTERN...: prints an archive of the job's record and inputs, and the files
# that match. A matching file larger than KIB is omitted, and its name is printed to standard error.
cd "$1" >/dev/null || exit 2
max_kib=$2 record=$3
shift 3
{
    for file in "$record" .batchdeck/inputs; do [ ! -f "$file" ] || echo "./$file"; done
    for pattern; do
        [ ! -d "${pattern%/*}" ] ||
            find -L "${pattern%/*}" -maxdepth 1 -name "${pattern##*/}" -type f ! -empty \( -size "+${max_kib}k" -exec sh -c 'printf "large %s\n" "$@" >&2' sh {} + -o -print \)
    done
} | tar -cf - --dereference --hard-dereference -T -
