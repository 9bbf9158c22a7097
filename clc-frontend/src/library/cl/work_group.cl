// The work-group collective functions. Each work-item leaves its value in a cell of its own, and the first combines them in
// order. A result for all goes in the cell after those.

#define MOST_ITEMS 4096
local uint* __narrow_cells(void) { local uint cells[MOST_ITEMS + 1]; return cells; }
local ulong* __wide_cells(void) { local ulong cells[MOST_ITEMS + 1]; return cells; }

#pragma types int uint float
#define CELLS __narrow_cells()
#pragma types long ulong double
#define CELLS __wide_cells()
#pragma types int
#define LEAST INT_MIN
#define GREATEST INT_MAX
#pragma types long
#define LEAST LONG_MIN
#define GREATEST LONG_MAX
#pragma types uint ulong
#define LEAST 0
#define GREATEST -1
#pragma types float double
#define LEAST -INFINITY
#define GREATEST INFINITY

#pragma since 2.0
#pragma types int uint long ulong float double
local T* __shared_with_group(T x) {
    local T *cells = (local T *)CELLS;
    cells[__place_in_group()] = x;
    barrier(0);
    return cells;
}

T work_group_broadcast(T x, size_t from) {
    T value = __shared_with_group(x)[from];
    barrier(0);
    return value;
}

#pragma each add:a+b:0 mul:a*b:1 min:min(a,b):GREATEST max:max(a,b):LEAST
T __combine_$1(T a, T b) { return $2; }
T __neutral_$1(T like) { return $3; }

#pragma types int uint long ulong
#pragma each and:a&b:-1 or:a|b:0 xor:a^b:0
T __combine_$1(T a, T b) { return $2; }
T __neutral_$1(T like) { return $3; }

#pragma each add:float:double mul:float:double min:float:double max:float:double and:: or:: xor::
#pragma types int uint long ulong $2 $3
T work_group_reduce_$1(T x) {
    local T *cells = __shared_with_group(x);
    if (__place_in_group() == 0) {
        // Two chains of operations overlap.
        T even = cells[0], odd = __neutral_$1(x);
        size_t items = __items_in_group(), at = 1;
        for (; at + 1 < items; at += 2) odd = __combine_$1(odd, cells[at]), even = __combine_$1(even, cells[at + 1]);
        if (at < items) odd = __combine_$1(odd, cells[at]);
        cells[MOST_ITEMS] = items > 1 ? __combine_$1(even, odd) : even;
    }
    barrier(0);
    return cells[MOST_ITEMS];
}

T work_group_scan_inclusive_$1(T x) {
    local T *cells = __shared_with_group(x);
    if (__place_in_group() == 0) {
        T total = cells[0];
        for (size_t at = 1; at < __items_in_group(); at++) cells[at] = total = __combine_$1(total, cells[at]);
    }
    barrier(0);
    return cells[__place_in_group()];
}

T work_group_scan_exclusive_$1(T x) {
    local T *cells = __shared_with_group(x);
    if (__place_in_group() == 0) {
        T total = __neutral_$1(x);
        for (size_t at = 0; at < __items_in_group(); at++) {
            T own = cells[at];
            cells[at] = total;
            total = __combine_$1(total, own);
        }
    }
    barrier(0);
    return cells[__place_in_group()];
}

#pragma types half
T work_group_broadcast(T x, size_t from) { return as_T((ushort)work_group_broadcast((uint)as_ushort(x), from)); }
#pragma each add mul min max
T work_group_reduce_$1(T x) { return work_group_reduce_$1((float)x); }
T work_group_scan_inclusive_$1(T x) { return work_group_scan_inclusive_$1((float)x); }
T work_group_scan_exclusive_$1(T x) { return work_group_scan_exclusive_$1((float)x); }

#pragma types int uint long ulong half float double
T work_group_broadcast(T x, size_t column, size_t row) { return work_group_broadcast(x, row * get_local_size(0) + column); }

T work_group_broadcast(T x, size_t column, size_t row, size_t layer) {
    return work_group_broadcast(x, column, layer * get_local_size(1) + row);
}

int work_group_all(int holds) { return work_group_reduce_logical_and(holds); }
int work_group_any(int holds) { return work_group_reduce_logical_or(holds); }

#pragma each reduce scan_inclusive scan_exclusive
int work_group_$1_logical_and(int holds) { return work_group_$1_and(holds != 0) & 1; }
int work_group_$1_logical_or(int holds) { return work_group_$1_or(holds != 0); }
int work_group_$1_logical_xor(int holds) { return work_group_$1_xor(holds != 0); }
