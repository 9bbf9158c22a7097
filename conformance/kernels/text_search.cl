// Counts matches of a pattern in a grid-stride loop over bytes, with an early exit and an atomic.
//! global 16384
//! group 128
//! input uchar 8388608 0 4
//! input uchar 8 0 4
//! output uint 1
//! value uint 8388608
//! value uint 8
kernel void run(global const uchar *text, constant uchar *pattern, global uint *matches, uint size, uint length) {
    for (uint start = get_global_id(0); start + length <= size; start += get_global_size(0)) {
        uint same = 0;
        while (same < length && text[start + same] == pattern[same]) same++;
        if (same == length) atomic_inc(matches);
    }
}
