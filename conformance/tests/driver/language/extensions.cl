constant __auto_type DEDUCED = 2.5f;

TEST(auto_type) {
    const short pair[] = {3, 4};
    int outer = 7 + zero;
    __auto_type word = memory[0];
    __auto_type element = pair[1];
    __auto_type start __attribute__((unused)) = pair;
    const __auto_type lanes = (float4)(DEDUCED).xy;
    HAS_TYPE(uint, word), HAS_TYPE(short, element), HAS_TYPE(const short *, start), HAS_TYPE(float2, lanes);
    for (__auto_type i = 0ul; i < 3; i++) element += sizeof i;
    EXPECT(++word == 1 && element == 28 && start[zero] == 3 && lanes.y == 2.5f);
    EXPECT(({ __auto_type a = outer, b = 2; a * b; }) == 14);
}

static float old_style(values, scale, count)
char count;
const float values[], scale;
{
    return values[count] * scale;
}

static int untyped(a, b) long b; { return sizeof a * 10 + sizeof b; }

TEST(old_style_definitions) {
    float values[] = {1, 2, 3};
    EXPECT(old_style(values, 1.5f, 258 + zero) == 4.5f && untyped(0, 0) == 48);
}

typedef struct { short low, high; } Halves;
typedef union { float real; uint bits; Halves halves; global uint *address; } Word;
constant Word ONE = (Word)1.0f;

TEST(casts_to_unions) {
    Word word = (Word)(2.0f + zero);
    EXPECT(word.bits == 0x40000000 && ONE.bits == 0x3f800000 && ((Word)(0xc0400000 + zero)).real == -3);
    EXPECT(((Word)(Halves){1, 2}).bits == 0x20001 && ((Word)memory).address == memory && ((Word)word).real == 2);
}

int doubled(int x) { return 2 * x; }
int twice(int) __asm__("doubled") __attribute__((const));
int renamed(int) __asm__("other" "_name");
int renamed(int x) { return x + 1; }
int other_name(int);
float root(float) __asm__("sqrt");
constant int LABELLED __asm__("anything") = 5;

TEST(assembly_labels) {
    EXPECT(twice(zero + 4) == 8 && renamed(zero) == 1 && other_name(zero + 1) == 2);
    EXPECT(root(zero + 9) == 3 && LABELLED == 5);
}

TEST(attributes_on_labels) {
    int turns = zero;
    __attribute__((unused)) again: for (int i = 0; i < 2; i++) turns++;
    if (turns < 6) goto again;
    EXPECT(turns == 6);
}

TEST(subscripts_of_swizzles) {
    int4 own = 0;
    own.hi[zero + 1] = 5, own.wzy[zero + 2] += 3, own.odd.yx[zero]++;
    SAME(own, (int4)(0, 3, 0, 6));
    global uint16 *wide = (global uint16 *)memory;
    wide->sfedcba9876543210[zero + 15] = 1, wide->s0123456789abcdef[zero + 15] = 2;
    EXPECT(memory[0] == 1 && memory[15] == 2 && own.wy[zero] == 6 && own.yyw[zero + 1] == 3);
}
