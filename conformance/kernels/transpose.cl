// Transposition through a padded tile in local memory.
//! global 2048 1024
//! group 16 16
//! input float 2097152 -1 1
//! output float 2097152
#define TILE 16

kernel void run(global const float *matrix, global float *transposed) {
    local float tile[TILE][TILE + 1];
    size_t x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    tile[y][x] = matrix[(top + y) * get_global_size(0) + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    transposed[(left + y) * get_global_size(1) + top + x] = tile[x][y];
}
