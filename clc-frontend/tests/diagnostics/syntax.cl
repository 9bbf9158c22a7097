// Each mistake gives one error, and reading goes on after it.
struct Point { int x, y; int z w; };

DECLSPEC int twice(int n) { return 2 * n; }

kernel void k(global int *out) {
    int missing = 1
    out[0] = (missing + 2;
    out[1] = twice(1, );
    flaot f = 1;
    for (int i = 0; i < ; i++) { out[i] = f; }
    if (out[0] > ) out[0] = 1; else out[0] = 2;
    out[2] = 0x + 1.5q + 09;
    unsigned float g;
    __asm__("nop");
    out[3] = ;
}
}

void unclosed(void) {
