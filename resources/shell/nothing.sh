# shellcheck shell=sh
# A no-op that replaces a query whose result is already known.
true
