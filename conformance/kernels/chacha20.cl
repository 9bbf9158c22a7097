// A stream cipher: a private array that should stay in registers, and 64 bytes of output per work-item.
//! global 131072
//! input uint 8 0 4294967295
//! input uint 2097152 0 4294967295
//! output uint 2097152
void quarter_round(uint *x, int a, int b, int c, int d) {
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16u);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12u);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8u);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7u);
}

kernel void run(constant uint *key, global const uint *plain, global uint *secret) {
    size_t block = get_global_id(0);
    uint start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
    for (int i = 0; i < 8; i++) start[4 + i] = key[i];
    start[12] = block;
    for (int i = 0; i < 16; i++) x[i] = start[i];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++) secret[16 * block + i] = plain[16 * block + i] ^ (x[i] + start[i]);
}
