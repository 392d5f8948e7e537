# shellcheck shell=sh
# pool_runner SOURCE: prints the path of the runner for the MPI in use, and builds it first if need be.
# The status is 10 without the source, and 11 without a compiler. list_available_modules is modules.sh.
compiler=$(command -v "${MPICXX:-mpicxx}") || {
    hint=$(list_available_modules | grep -iE 'mpi|mvapich' | head -n 1)
    if [ -n "$hint" ]; then hint="Load it with --module $hint"; else hint="Install MPI with its headers, or load it in the job set-up"; fi
    echo "Pools and labs need MPI’s compiler, ${MPICXX:-mpicxx}, which was not found. $hint; or leave out --pool, and run a job of tasks." >&2
    exit 11
}
runner_path=$1/runner-$(stat -Lc "%n %s %Y $(uname -m)" "$compiler" | cksum | tr ' ' -)
if [ ! -x "$runner_path" ]; then
    cd "$1" >/dev/null 2>&1 || { echo "The source of the pool’s runner is gone from $1" >&2 && exit 10; }
    temporary_path=$(mktemp "$runner_path.XXXXXX") || exit
    # A compiler's own C++ library may not be on the loader's path, and not every site has the static one.
    printf '#include "%s"\n' ./*.cpp | "$compiler" -std=c++17 -O2 -I. -c -o "$temporary_path.o" -x c++ - >&2 &&
        { "$compiler" -static-libstdc++ -o "$temporary_path" "$temporary_path.o" 2>/dev/null || "$compiler" -o "$temporary_path" "$temporary_path.o" >&2; }
    status=$?
    rm -f "$temporary_path.o"
    if [ $status != 0 ]; then
        rm -f "$temporary_path"
        echo "$compiler cannot build the pool’s runner, which needs C++17. Load a newer compiler and its MPI; or leave out --pool, and run a job of tasks." >&2
        exit 1
    fi
    chmod 755 "$temporary_path" && mv -f "$temporary_path" "$runner_path" || exit
fi
echo "$runner_path"
