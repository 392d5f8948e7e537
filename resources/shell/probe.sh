# shellcheck shell=sh
# The test job: probe INTERPRETER... prints each interpreter's path and version on this node, after the job's set-up.
for interpreter; do
    eval "set -- $interpreter"
    if ! path=$(command -v "$1") || [ ! -x "$path" ]; then
        echo "$1: not found"
    elif [ "${path##*/}" = matlab ]; then
        # Querying MATLAB's version would start it and use a licence. Its resolved path names the release.
        readlink -f "$path"
    else
        echo "$path ($("$@" --version 2>&1 </dev/null | head -n 1))"
    fi
done
exit 0
