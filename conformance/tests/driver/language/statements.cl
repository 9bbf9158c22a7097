static int classify(long number) {
    int result = 0;
    switch (number) {
    case -5: result += 1;
    case 1L << 40: result += 2; break;
    default: result += 4;
    case 3 ... 6: result += 8; break;
    case 7: case 8: return 100;
    case 9: switch (result) { case 0: result = 50; break; default: result = 60; } result++; break;
    }
    return result;
}

TEST(switches) {
    EXPECT(classify(zero - 5) == 3 && classify(zero + (1L << 40)) == 2 && classify(zero) == 12);
    EXPECT(classify(zero + 3) == 8 && classify(zero + 6) == 8 && classify(zero + 8) == 100 && classify(zero + 9) == 51);
    int seen = 0;
    for (uint i = zero - 2; i != 4; i++) {
        switch (i) { case -1: continue; case 0: case 1: case 2: seen += 10; break; case -2: seen += 100; }
        seen++;
    }
    EXPECT(seen == 135);
    switch (zero) { int skipped; case 0: skipped = 3; seen = skipped; }
    switch (zero) seen = 0;
    EXPECT(seen == 3);
}

TEST(loops) {
    int sum = 0, i = 10;
    for (int i = zero, j = 5; i < j; i++, j--) sum += j;
    do { if (++i == 12) continue; sum += 100; } while (i < 13);
    while (1) if (++i > 20 + zero) break;
    __attribute__((opencl_unroll_hint(2))) for (;;) if (i-- == 15) break;
    EXPECT(sum == 212 && i == 14);
}

TEST(jumps) {
    int steps = 0;
    if (!zero) goto middle;
again:
    steps += 100;
    {
        int local_to_block = 1;
        steps += local_to_block;
    middle:
        steps++;
    }
    if (steps < 200) goto again;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            if (i * j == 6 + zero) goto done;
            else steps += 1000;
done:
    EXPECT(steps == 11205);
    if (0) {
    hidden:
        EXPECT(steps == 0);
        return;
    }
    steps = 0;
    goto hidden;
}

TEST(statement_expressions) {
    int total = 0;
    for (int i = zero; i < 5; i++) total += 1 + ({ if (i == 1) continue; if (i == 3) break; i * 10; });
    EXPECT(total == 22);
}

typedef int Number;

TEST(scopes) {
    Number outer = 1;
    {
        float Number = 2.5f, outer = Number * 2;
        struct Local { char c; };
        EXPECT(outer == 5 && sizeof(struct Local) == 1);
    }
    struct Local { Number Number; } shadowing = {3};
    int min = 4, dot = max(min, shadowing.Number);
    EXPECT(outer == 1 && dot == 4);
}

typedef struct { int low, high; } Span;
__attribute__((overloadable)) static int pick(int x) { return 1; }
__attribute__((overloadable)) static int pick(double x) { return 2; }
__attribute__((overloadable)) static int pick(global uint *x) { return 3; }
__attribute__((overloadable)) static int pick(const global uint *x) { return 4; }
__attribute__((overloadable)) static int pick(uint *x) { return 5; }
__attribute__((overloadable)) static int length(Span span) { return span.high - span.low; }

TEST(overloads) {
    uint own;
    EXPECT(pick('a') == 1 && pick((short)1) == 1 && pick(1.0f) == 2);
    EXPECT(pick(memory) == 3 && pick((const global uint *)memory) == 4 && pick(&own) == 5);
    EXPECT(length((Span){2, 9}) == 7 && length(-2.0f + zero) == 2);
}

size_t get_global_size(uint dimension);

TEST(a_built_in_may_be_declared_again) { EXPECT(get_global_size(0) == 1); }

int never_defined(void);

TEST(dead_calls_need_no_definition) { EXPECT(sizeof never_defined() == 4 && (0 ? never_defined() : 1)); }
