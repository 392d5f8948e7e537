# shellcheck shell=sh
# recent_folders STORAGE MINUTES: prints the user's job directories that were modified in the last MINUTES.
find "$1/" -mindepth 1 -maxdepth 1 -type d -name 'job[1-9]*-????????????' -user "$(id -u)" -mmin "-$2"
