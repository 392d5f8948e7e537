# shellcheck shell=sh
# element_journals DIRECTORY [ELEMENT...]: prints the lines that these array elements, or else all, have written to
# the journal, each after "./ELEMENT:".
cd "$1/.batchdeck/elements" >/dev/null 2>&1 || exit 0
shift
if [ $# = 0 ]; then grep -raH '' .; else printf './%s\n' "$@" | xargs grep -saH ''; fi
exit 0
