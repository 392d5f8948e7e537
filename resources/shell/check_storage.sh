# shellcheck shell=sh
# check_storage STORAGE NAME: creates and removes the directory STORAGE/NAME. Prints the full path, the
# free KiB, and "made" if STORAGE itself was created.
created_marker=
[ -d "$1" ] || created_marker=made
mkdir -p "$1" && mkdir -m 700 "$1/$2" || exit
status=0
echo test >"$1/$2/file" || status=1
rm -f "$1/$2/file"
rmdir "$1/$2"
printf '%s\n' "$1" "$(df -Pk "$1" | awk 'NR == 2 { print $4 }')" "$created_marker"
exit $status
