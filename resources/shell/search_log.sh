# shellcheck shell=sh
# search_log FILE TEXT MAX_LINES: prints the last MAX_LINES lines that contain TEXT, with line numbers.
grep -aniF -e "$2" "$1" | cut -b 1-2000 | tail -n "$3"
