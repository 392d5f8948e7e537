# shellcheck shell=sh
# log FILE OFFSET MAX_BYTES [tail]: prints "OFFSET SIZE", then at most MAX_BYTES of FILE from OFFSET on.
# With "tail", OFFSET advances so that the output reaches the end of FILE. A missing file prints "0 0 missing".
offset=$2
[ -f "$1" ] || { echo 0 0 missing && exit; }
size=$(wc -c <"$1") || exit
[ "$offset" -le "$size" ] || offset=0
[ "$4" != tail ] || [ $((size - offset)) -le "$3" ] || offset=$((size - $3))
echo "$offset $size"
[ "$offset" -eq "$size" ] || tail -c "+$((offset + 1))" "$1" | head -c "$3"
exit 0
