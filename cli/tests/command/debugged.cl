typedef struct node { float2 at; int tags[3]; struct node *next; } node;
constant int table[4] = {5, 6, 7, 8};

int twice(int *number) {
    int doubled = *number * 2;
    return doubled;
}

int mirrored(local int *tile, int own) {
    tile[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[get_local_size(0) - 1 - get_local_id(0)];
    return other;
}

kernel void debugged(global int *out, int by) {
    local int tile[4];
    int id = get_global_id(0);
    float4 lanes = (float4)(1, 2, 3, id);
    node first = {lanes.zw, {id, table[id % 4]}, 0};
    first.next = &first;
    int sum = twice(&id);
    for (int step = 0; step < 2; step++) {
        int id = step * by;
        sum += id;
    }
    if (id == 7)
        sum = 0;
    out[id] = mirrored(tile, sum);
}

__attribute__((noinline)) void poke(global int *out, long at) {
    out[at + get_global_id(0)] = 1;
}

kernel void stray(global int *out, int by) {
    poke((global int *)(long)by, 0);
    out[0] = 2;
}
