// A stencil on bytes that wraps round with a remainder by a run-time size.
//! global 2000 1000
//! input uchar 2000000 0 2
//! output uchar 2000000
//! value int 2000
//! value int 1000
kernel void run(global const uchar *cells, global uchar *next, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), neighbours = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) neighbours += cells[(y + dy + height) % height * width + (x + dx + width) % width];
    next[y * width + x] = neighbours == 3 || (neighbours == 2 && cells[y * width + x]);
}
