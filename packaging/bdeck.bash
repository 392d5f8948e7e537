# shellcheck shell=bash
# Where bdeck offers nothing, bash offers files.
_bdeck() {
    mapfile -t COMPREPLY < <(bdeck --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace
}
complete -o default -F _bdeck bdeck
