# shellcheck shell=sh
# pack_file DIRECTORY NAME: prints a tar archive that contains only the file NAME.
export LC_ALL=C
cd "$1" >/dev/null && file=./$2 && tar -chf - --format=gnu --no-unquote -C "${file%/*}" "./${file##*/}" || exit 2
