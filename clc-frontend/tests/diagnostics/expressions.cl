#define SQUARE(x) ((x) * (x))
typedef struct { int count; } Tally;
int one(int n);

kernel void k(global int *out, constant int *table, local int *shared, global half *halves) {
    const int fixed = 1;
    Tally tally, *pointer = &tally;
    out[0] = talley.count + talley.count;
    out[1] = tally.cuont + pointer.count + tally->count;
    out[2] = SQUARE(tally);
    fixed = 2;
    table[0] = 3;
    out + 1 = out;
    out = shared;
    out = (global int *)table;
    out[1.5f] = 2.5f % 2;
    out[3] = one(1, 2) + one(tally);
    out[4] = halves[0];
    out[5] = min(fixed, 1u);
    out[6] = fixed ? tally : 1;
}
