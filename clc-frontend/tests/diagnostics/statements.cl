int value(int n) {
    if (n) return;
    break;
    continue;
    case 1: goto nowhere;
    switch (n) { case 2: case 1 + 1: default: default: case n:; }
    switch (1.0f) {}
twice:
twice:
    goto inside;
    return ({ inside: n; });
}

void nothing(void) { return 1; }
_Static_assert(sizeof(int) == 8, "int is long");
