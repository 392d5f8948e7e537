# shellcheck shell=sh
# mark_fetched DIRECTORY FETCH_ID: records that all the results that results.sh listed for this fetch have arrived.
cd "$1/.batchdeck" >/dev/null && mv -f "fetching.$2" fetched && rm -f fetching.*
