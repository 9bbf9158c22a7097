typedef struct {
    char tag;
    float2 place;
    short counts[3];
} Item;

static Item with_tag(Item item, char tag) {
    item.tag = tag;
    return item;
}

static Item swapped(const Item *item) { return (Item){item->tag, item->place.yx}; }

TEST(structs_are_values) {
    Item a = {1, (float2)(2, 3), {4, 5, 6}}, b = with_tag(a, 9 + zero);
    EXPECT(a.tag == 1 && b.tag == 9 && b.counts[zero + 2] == 6 && sizeof a == 24);
    EXPECT(with_tag(with_tag(a, 7), 8).counts[zero + 1] == 5 && (zero ? a : b).tag == 9);
    a = swapped(&a);
    EXPECT(a.place.x == 3 && a.place.y == 2 && a.counts[0] == 0);
    global Item *stored = (global Item *)memory;
    Item c = stored[1] = a = b;
    EXPECT(c.tag == 9 && a.tag == 9 && (zero ? c : stored[1]).counts[1] == 5);
}

struct Nest {
    int first[2];
    struct { char text[4]; int last; } inner[2];
    union { int whole; uchar bytes[4]; };
};

TEST(initialisers) {
    struct Nest flat = {1, 2, "ab", 3, 'c', 'd'}, named = {.inner[1].last = 7 + zero, 8, .first[1] = 9};
    EXPECT(flat.first[1] == 2 && flat.inner[0].text[1] == 'b' && flat.inner[0].text[2] == 0);
    EXPECT(flat.inner[0].last == 3 && flat.inner[1].text[1] == 'd' && flat.whole == 0);
    EXPECT(named.inner[1].last == 7 && named.bytes[0] == 8 && named.first[0] == 0 && named.first[1] == 9);
    int sparse[] = {[5] = 1, 2, [1 ... 3] = 4, [2] = 5}, grid[][2] = {1, 2, {3}, 4};
    EXPECT(sizeof sparse == 28 && sparse[zero + 6] == 2 && sparse[zero + 3] == 4 && sparse[2] == 5 && !sparse[4]);
    EXPECT(sizeof grid == 24 && grid[1][zero + 1] == 0 && grid[zero + 2][0] == 4);
    char exact[2] = "xy", braced[] = {"xyz"};
    EXPECT(exact[zero + 1] == 'y' && sizeof braced == 4);
}

TEST(initialisers_run_each_time) {
    int sum = 0;
    for (int round = 0; round < 3 + zero; round++) {
        int array[80] = {1, [79] = 2}, *literal = (int[]){5, round};
        sum += array[round]++ + array[79]++ + literal[0]++ + literal[1];
    }
    EXPECT(sum == 1 + 6 + 15 + 3);
}

static void increment(int *number) { ++*number; }

TEST(a_table_may_still_be_written_through_its_address) {
    int read[3] = {1, 2, 3}, passed[3] = {1, 2, 3}, aliased[3] = {1, 2, 3}, *alias = aliased + 1, scalar = 4;
    increment(&passed[zero]);
    *alias = 7;
    increment(&scalar);
    EXPECT(read[zero] + passed[zero] + aliased[zero + 1] + *&scalar == 15);
}

struct __attribute__((packed)) Packed { char first; int words[2]; long last; };
struct Aligned { char first; char second __attribute__((aligned(32))); };
struct Flexible { int count; short rest[]; };

TEST(layout) {
    EXPECT(sizeof(struct Packed) == 17 && sizeof(struct Aligned) == 64 && sizeof(struct Flexible) == 4);
    EXPECT(__builtin_offsetof(struct Nest, inner[1].last) == 20 && (size_t) & ((Item *)0)->counts == 16);
    struct Packed packed[2] = {{1, {2, 3}, 4}, {5, {6, 7}, 8}};
    packed[zero + 1].words[zero + 1] += 0x01000000;
    EXPECT(packed[zero + 1].words[1] == 0x01000007 && packed[zero + 1].last == 8 && packed[zero].last == 4);
    union { float real; uint bits; ushort halves[2]; } both = {1.0f + zero};
    EXPECT(both.bits == 0x3f800000 && both.halves[zero + 1] == 0x3f80);
}

TEST(pointers) {
    int grid[3][4] = {{0}}, (*row)[4] = grid + 1 + zero, *cell = &grid[2][1], **indirect = &cell;
    (*row)[2] = 5;
    **indirect = 6;
    EXPECT(grid[1][2] == 5 && 1 [grid[2]] == 6 && cell - *row == 5 && *row - cell == -5 && row < grid + 2);
    global Item *items = (global Item *)memory, *end = items + 3u;
    end -= zero + 1;
    EXPECT(end-- - items == 2 && (global char *)end - (global char *)items == 24);
    global uint *none = zero ? memory : NULL;
    EXPECT(!none && none == 0 && memory != NULL && (global uint *)((size_t)memory + 4) == memory + 1);
}

constant int PRIMES[] = {2, 3, 5, 7};
constant int LENGTH = sizeof PRIMES / sizeof *PRIMES;
constant char *constant NAMES[] = {"zero", "one"};
constant struct Link { constant struct Link *next; constant int *prime; } SECOND = {0, PRIMES + 3};
constant struct Link FIRST = {&SECOND, &PRIMES[1]};
constant struct Flexible LONGER = {2, {8, 9}};
extern constant float LATER;

TEST(constants) {
    const int twice = 2 * LENGTH;
    int sized[twice];
    constant short OWN[] = {LENGTH, -LENGTH};
    EXPECT(sizeof sized == 32 && OWN[zero + 1] == -4 && NAMES[zero + 1][2] == 'e' && LATER == 1.5f);
    EXPECT(LONGER.rest[zero + 1] == 9);
    constant struct Link *link = &FIRST + zero;
    EXPECT(*link->prime == 3 && *link->next->prime == 7 && !link->next->next);
}

constant float LATER = 3 / 2.0f;

kernel void called(global int *results, int zero, global uint *memory);

static void calls_a_kernel(global int *results, global uint *memory) { called(results, 0, memory); }

TEST(kernels_call_kernels) { calls_a_kernel(results, memory); }

TEST(called) { EXPECT(zero == 0); }
