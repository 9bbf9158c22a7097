// Radix-2 Stockham transforms of 512 complex points per group, between two local arrays.
//! global 262144
//! group 256
//! input float 1048576 -1 1
//! output float 1048576
//! tolerance 1e-3
#define POINTS 512

float2 multiply(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

kernel void run(global const float2 *signal, global float2 *spectrum) {
    local float2 first[POINTS], second[POINTS];
    local float2 *from = first, *to = second;
    int item = get_local_id(0), base = get_group_id(0) * POINTS;
    from[item] = signal[base + item];
    from[item + POINTS / 2] = signal[base + item + POINTS / 2];
    for (int span = 1; span < POINTS; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = item & (span - 1), place = 2 * item - k;
        float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
        float2 even = from[item], odd = multiply(from[item + POINTS / 2], (float2)(cosine, sine));
        to[place] = even + odd;
        to[place + span] = even - odd;
        local float2 *written = to;
        to = from;
        from = written;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    spectrum[base + item] = from[item];
    spectrum[base + item + POINTS / 2] = from[item + POINTS / 2];
}
