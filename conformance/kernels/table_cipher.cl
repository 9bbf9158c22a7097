// Rounds in the manner of AES, with a random table copied to local memory: sixteen look-ups a round.
//! global 131072
//! group 256
//! input uint 256 0 4294967295
//! input uint 44 0 4294967295
//! input uint 524288 0 4294967295
//! output uint 524288
uint column(local const uint *table, uint a, uint b, uint c, uint d) {
    return table[a & 255] ^ rotate(table[b >> 8 & 255], 8u) ^ rotate(table[c >> 16 & 255], 16u) ^
           rotate(table[d >> 24], 24u);
}

kernel void run(global const uint *shared_table, constant uint4 *keys, global const uint4 *plain, global uint4 *secret) {
    local uint table[256];
    table[get_local_id(0)] = shared_table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 s = plain[get_global_id(0)] ^ keys[0];
    for (int round = 1; round <= 10; round++)
        s = keys[round] ^ (uint4)(column(table, s.x, s.y, s.z, s.w), column(table, s.y, s.z, s.w, s.x),
                                  column(table, s.z, s.w, s.x, s.y), column(table, s.w, s.x, s.y, s.z));
    secret[get_global_id(0)] = s;
}
