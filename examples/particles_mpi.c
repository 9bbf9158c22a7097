/* The hysteresis loop, with the particles shared out among MPI ranks. Each rank has a driver of its own, which
 * uses the cores that the rank is bound to.
 *
 *   mpicc particles_mpi.c -o particles_mpi -lOpenCL && mpirun -n 2 --bind-to core ferrocl run -- ./particles_mpi
 */
#include <mpi.h>

#include "simulation.h"

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    Device device = open_device();
    cl_uint threads, first = PARTICLES * rank / ranks, end = PARTICLES * (rank + 1) / ranks;
    CHECK(clGetDeviceInfo(device.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL));
    fprintf(stderr, "rank %d: %u particles, compute units: %u\n", rank, end - first, threads);
    long long own[FIELDS] = {0}, totals[FIELDS];
    simulate(&device, first, end - first, own);
    close_device(&device);

    MPI_Reduce(own, totals, FIELDS, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) print_loop(totals);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
