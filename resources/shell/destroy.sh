# shellcheck shell=sh
# destroy DIRECTORY...: deletes job directories, and prints the token of each that no longer exists. Follows no link
# and enters no other file system.
for directory; do
    case ${directory##*/} in job[1-9]*-????????????) ;; *) continue ;; esac
    rm -rf --one-file-system "$directory" 2>/dev/null ||
        { find "$directory" -xdev -type d ! -perm -u=rwx -exec chmod u+rwx {} \; && rm -rf --one-file-system "$directory"; }
    # An inaccessible directory does not count as deleted.
    case $(LC_ALL=C ls -d "$directory" 2>&1) in *"No such file"*) echo "gone ${directory##*-}" ;; esac
done
exit 0
