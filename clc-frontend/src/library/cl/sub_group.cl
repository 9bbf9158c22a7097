// The sub-group functions of the Khronos extensions, and Intel's. None branches, so that all who call one stay together.

#pragma since extensions
#define LANE get_sub_group_local_id()
#define LANES get_max_sub_group_size()

uint get_sub_group_id(void);
uint get_sub_group_local_id(void);
uint get_max_sub_group_size(void);
uint get_sub_group_size(void) { return min(LANES, (uint)__items_in_group() - get_sub_group_id() * LANES); }
uint get_num_sub_groups(void) { return ((uint)__items_in_group() + LANES - 1) / LANES; }

uint get_enqueued_num_sub_groups(void) {
    return (get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2) + LANES - 1) / LANES;
}

void sub_group_barrier(cl_mem_fence_flags flags);
void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope);

// Votes

ulong __ballot(int holds);
uint __first_lane(void) { return ctz(__ballot(1)); }
int sub_group_elect(void) { return LANE == __first_lane(); }

#pragma each sub_group sub_group_non_uniform
int $1_all(int holds) { return __ballot(!holds) == 0; }
int $1_any(int holds) { return __ballot(holds) != 0; }

uint4 __as_ballot(ulong bits) { return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0); }
ulong __existing_lanes(void) { return ~0ul >> (64 - get_max_sub_group_size()); }
ulong __bits_of_ballot(uint4 ballot) { return upsample(ballot.y, ballot.x) & __existing_lanes(); }

uint4 sub_group_ballot(int holds) { return __as_ballot(__ballot(holds)); }
int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot[index / 32] >> index & 1; }
int sub_group_inverse_ballot(uint4 ballot) { return __bits_of_ballot(ballot) >> LANE & 1; }
uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(__bits_of_ballot(ballot)); }
uint sub_group_ballot_inclusive_scan(uint4 ballot) { return sub_group_ballot_bit_count(ballot & get_sub_group_le_mask()); }
uint sub_group_ballot_exclusive_scan(uint4 ballot) { return sub_group_ballot_bit_count(ballot & get_sub_group_lt_mask()); }
uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(__bits_of_ballot(ballot)); }
uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(__bits_of_ballot(ballot)); }

#pragma each eq:1ul<<LANE ge:~0ul<<LANE gt:~1ul<<LANE le:~(~1ul<<LANE) lt:~(~0ul<<LANE)
uint4 get_sub_group_$1_mask(void) { return __as_ballot(($2) & __existing_lanes()); }

// Shuffles

#pragma types integers half float double
#pragma widths all
#pragma each sub_group_shuffle sub_group_broadcast sub_group_non_uniform_broadcast intel_sub_group_shuffle
T $1(T x, uint lane);

T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, __first_lane()); }

#pragma each sub_group_shuffle_xor:^ intel_sub_group_shuffle_xor:^ sub_group_shuffle_up:- sub_group_shuffle_down:+
T $1(T x, uint operand) { return sub_group_shuffle(x, LANE $2 operand); }

T sub_group_rotate(T x, int by) { return sub_group_shuffle(x, (LANE + by) & (LANES - 1)); }
T sub_group_clustered_rotate(T x, int by, uint size) { return sub_group_shuffle(x, bitselect(LANE, LANE + by, size - 1)); }

T intel_sub_group_shuffle_down(T current, T next, uint by) {
    return LANE + by < LANES ? sub_group_rotate(current, by) : sub_group_rotate(next, by);
}

T intel_sub_group_shuffle_up(T previous, T current, uint by) {
    return by <= LANE ? sub_group_rotate(current, -by) : sub_group_rotate(previous, -by);
}

// Reductions and scans

#pragma widths 1
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

#pragma each reduce scan_inclusive scan_exclusive
T sub_group_$1_add(T x);
T sub_group_$1_min(T x);
T sub_group_$1_max(T x);

#pragma each add:half:float:double mul:half:float:double min:half:float:double max:half:float:double and::: or::: xor:::
#pragma types integers $2 $3 $4
T sub_group_non_uniform_reduce_$1(T x);
T sub_group_non_uniform_scan_inclusive_$1(T x);
T sub_group_non_uniform_scan_exclusive_$1(T x);
T sub_group_clustered_reduce_$1(T x, uint size);

#pragma types uint
#pragma each and or xor
int sub_group_non_uniform_reduce_logical_$1(int holds) { return sub_group_non_uniform_reduce_$1(holds != 0); }
int sub_group_non_uniform_scan_inclusive_logical_$1(int holds) { return sub_group_non_uniform_scan_inclusive_$1(holds != 0); }
int sub_group_non_uniform_scan_exclusive_logical_$1(int holds) { return sub_group_non_uniform_scan_exclusive_$1(holds != 0) & 1; }
int sub_group_clustered_reduce_logical_$1(int holds, uint size) { return sub_group_clustered_reduce_$1(holds != 0, size); }

// Blocks. In an image, the first coordinate counts bytes, and each further element comes from the next row.

uint intel_sub_group_block_read(const global uint *block) { return block[LANE]; }
void intel_sub_group_block_write(global uint *block, uint word) { block[LANE] = word; }
uint intel_sub_group_block_read(image2d_t image, int2 at) { return __word_in_row(__image_lanes(image), at.x + 4 * LANE, at.y); }

void intel_sub_group_block_write(write_only image2d_t object, int2 at, uint word) {
    ulong2 image = __image_lanes(object);
    uint byte = at.x + 4 * LANE, bytes = IMAGE_WIDTH * IMAGE_PIXEL_BYTES;
    if (byte < bytes && byte + 4 <= bytes && (uint)at.y < IMAGE_HEIGHT) *(global uint *)(__pixel_in_row(image, 0, at.y, 0) + byte) = word;
}

// Outside the image, it is that of the nearest pixels.
uint __word_in_row(ulong2 image, int byte, int y) {
    global uchar *row = __pixel_in_row(image, 0, clamp(y, 0, IMAGE_HEIGHT - 1), 0);
    int size = IMAGE_PIXEL_BYTES, last = (IMAGE_WIDTH - 1) * size;
    uint word = 0;
    for (int at = byte; at < byte + 4; at++) word = word >> 8 | (uint)row[clamp(at & -size, 0, last) + (at & (size - 1))] << 24;
    return word;
}

#pragma widths 2 4 8
T intel_sub_group_block_readN(const global uint *block) {
    T words;
    for (int at = 0; at < N; at++) words[at] = intel_sub_group_block_read(block + at * LANES);
    return words;
}

void intel_sub_group_block_writeN(global uint *block, T words) {
    for (int at = 0; at < N; at++) intel_sub_group_block_write(block + at * LANES, words[at]);
}

T intel_sub_group_block_readN(image2d_t image, int2 corner) {
    T words;
    for (int at = 0; at < N; at++) words[at] = intel_sub_group_block_read(image, corner + (int2)(0, at));
    return words;
}

void intel_sub_group_block_writeN(write_only image2d_t image, int2 corner, T words) {
    for (int at = 0; at < N; at++) intel_sub_group_block_write(image, corner + (int2)(0, at), words[at]);
}
