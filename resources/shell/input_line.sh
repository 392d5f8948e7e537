# shellcheck shell=sh
# input_line FILE NUMBER: prints line 1 and line NUMBER of FILE.
sed -n "1p; $2{p;q}" "$1"
