#pragma once

// MPI without its old C++ bindings, which are slow to compile.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
