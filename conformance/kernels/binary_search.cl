// Dependent gathers in a loop that work-items leave at different times.
//! global 262144
//! ramp uint 200000 0 4000000
//! input uint 262144 0 4000000
//! output int 262144
//! value int 200000
kernel void run(global const uint *sorted, global const uint *keys, global int *found, int count) {
    uint key = keys[get_global_id(0)];
    int low = 0, high = count - 1, place = -1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] == key) {
            place = middle;
            break;
        }
        if (sorted[middle] < key) low = middle + 1;
        else high = middle - 1;
    }
    found[get_global_id(0)] = place < 0 ? -low - 1 : place;
}
