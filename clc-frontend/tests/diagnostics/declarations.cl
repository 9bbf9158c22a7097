int counter;
constant int unset;
constant int computed = get_work_dim();
struct Flags { int on : 1; };
struct Twice { int a; float a; };
int (*callback)(int);
int changed(int);
int changed(float x) { return x; }

void helper(int n) {
    local int shared;
    static int calls;
    int sized[n];
    half h;
    int n;
    struct Unknown u;
    int two[2] = {[2] = 1};
}

kernel int k(int *plain, size_t size) {
    local int set = 0;
    return set;
}
