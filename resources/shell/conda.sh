# shellcheck shell=bash disable=SC1090
# Part of a job's script: activates a conda environment, by name or path. A job's shell has usually
# not run "conda init", and may not have conda at all.
batchdeck_activate_conda() {
    local bd_file
    # conda lists every environment there, wherever it is installed and whichever shells have set it up.
    [[ $1 = */* ]] || command -v "${CONDA_EXE:-conda}" >/dev/null || [ ! -r ~/.conda/environments.txt ] || while IFS= read -r bd_file; do
        [[ ! -d $bd_file/conda-meta ]] || [[ ${bd_file##*/} != "$1" && ($1 != base || ! -x $bd_file/bin/conda) ]] || { set -- "$bd_file" && break; }
    done <~/.conda/environments.txt
    for bd_file in "${CONDA_EXE:-conda}" "$1/bin/conda" "$1/../../bin/conda" ~/{miniforge3,miniconda3,anaconda3}/bin/conda; do
        command -v "$bd_file" >/dev/null && eval "$("$bd_file" shell.bash hook)" && { conda activate "$1"; return; }
    done
    [ -d "$1/conda-meta" ] || { echo "conda was not found, and $1 is not the directory of an environment" >&2 && return 1; }
    export CONDA_PREFIX=$1 PATH=$1/bin:$PATH
    for bd_file in "$1"/etc/conda/activate.d/*.sh; do [ ! -f "$bd_file" ] || . "$bd_file"; done
}
