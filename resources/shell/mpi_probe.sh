# shellcheck shell=sh
# The end of the MPI test job's set-up: builds a program whose ranks each print "rank RANK SUM SIZE HOST NODE",
# where SUM shows that they can communicate, and NODE is Slurm's name for the host. Where that cannot be built, the job ends here.
cd "$BATCHDECK_FOLDER" || exit
printf '%s\n' '#include <mpi.h>' '#include <stdio.h>' '#include <stdlib.h>' '#include <unistd.h>' \
    'int main(int argc, char** argv) { int rank, size, sum, one = 1; char host[256] = "";' \
    'const char* node = getenv("SLURMD_NODENAME"); gethostname(host, sizeof host - 1);' \
    'MPI_Init(&argc, &argv); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);' \
    'MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);' \
    'printf("rank %d %d %d %s %s\n", rank, sum, size, host, node ? node : host); return MPI_Finalize(); }' >"probe$BATCHDECK_RANK.c"
# Some schedulers run the set-up on every rank at once, so each builds its own file and renames it atomically.
mpicc -o "probe$BATCHDECK_RANK" "probe$BATCHDECK_RANK.c" >&2 || exit 0
mv -f "probe$BATCHDECK_RANK" mpi-probe
