// A k-means step in groups of 4 by 16: four work-items share a point's centres, and agree through local memory.
//! global 4 65536
//! group 4 16
//! input float 524288 -1 1
//! input float 512 -1 1
//! output int 65536
//! value int 64
//! tolerance 0 0.001
#define FEATURES 8

kernel void run(global const float *points, global const float *centres, global int *chosen, int count) {
    local float distances[16][4];
    local int candidates[16][4];
    int part = get_local_id(0), slot = get_local_id(1), point = get_global_id(1), best = 0;
    float least = MAXFLOAT;
    for (int centre = part; centre < count; centre += 4) {
        float distance = 0.0f;
        for (int f = 0; f < FEATURES; f++) {
            float gap = points[point * FEATURES + f] - centres[centre * FEATURES + f];
            distance += gap * gap;
        }
        if (distance < least) least = distance, best = centre;
    }
    distances[slot][part] = least;
    candidates[slot][part] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (part != 0) return;
    for (int other = 1; other < 4; other++)
        if (distances[slot][other] < least) least = distances[slot][other], best = candidates[slot][other];
    chosen[point] = best;
}
