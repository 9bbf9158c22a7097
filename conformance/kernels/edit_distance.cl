// Dynamic programming with one row of the table in a private array, on words of different lengths.
//! global 16384
//! input uchar 786432 0 4
//! input int 16384 32 49
//! input uchar 40 0 4
//! output int 16384
//! value int 40
#define LONGEST 48

kernel void run(global const uchar *words, global const int *lengths, constant uchar *query, global int *distances,
                int query_length) {
    int id = get_global_id(0), row[LONGEST + 1];
    global const uchar *word = words + id * LONGEST;
    for (int j = 0; j <= query_length; j++) row[j] = j;
    for (int i = 1; i <= lengths[id]; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= query_length; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (word[i - 1] != query[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[id] = row[query_length];
}
