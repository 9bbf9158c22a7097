/* Prints the hysteresis loop of magnetic particles.
 *
 *   cc particles.c -o particles -lOpenCL && ferrocl run -- ./particles
 */
#include "simulation.h"

int main(void) {
    long long totals[FIELDS] = {0};
    Device device = open_device();
    simulate(&device, 0, PARTICLES, totals);
    close_device(&device);
    print_loop(totals);
    return EXIT_SUCCESS;
}
