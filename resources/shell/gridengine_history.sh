# shellcheck shell=bash
# gridengine_history since SECONDS | of ID...: prints accounting's entries. Each qacct reads the whole file.
mode=$1
shift
if [ "$mode" = since ]; then
    timeout 30 qacct -o "$USER" -E -b "$(date -d "-$1 seconds" +%Y%m%d%H%M)" -j
elif [ $# = 1 ]; then
    timeout 30 qacct -j "$1"
else
    set -o pipefail
    timeout 30 qacct -o "$USER" -j | awk -v ids=" $* " '
        /^====/ { if (is_requested) printf "%s", entry; entry = ""; is_requested = 0 }
        $1 == "jobnumber" { is_requested = index(ids, " " $2 " ") }
        { entry = entry $0 "\n" }
        END { if (is_requested) printf "%s", entry }'
fi
