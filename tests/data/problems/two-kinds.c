// For each query, the digit of the region that holds both of its cells, or `neither`.
#include "bug.h"

static char grid[1000 * 1000 + 1];
static int region[1000 * 1000], stack[1000 * 1000], height;

static void visit(int at, int from) {
    if (region[at] || grid[at] != grid[from]) return;
    region[at] = region[from];
    stack[height++] = at;
}

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    int wraps = has_bug("rows-wrap-around"), mask = has_bug("short-region-numbers") ? 0xFFFF : -1;
    int rows, cols, queries, regions = 0;
    scanf("%d %d", &rows, &cols);
    for (int r = 0; r < rows; r++) scanf("%s", grid + r * cols);
    int cells = rows * cols;
    for (int first = 0; first < cells; first++) {
        if (region[first]) continue;
        region[first] = ++regions;
        stack[height++] = first;
        while (height) {
            int at = stack[--height];
            if (at >= cols) visit(at - cols, at);
            if (at + cols < cells) visit(at + cols, at);
            if (wraps ? at > 0 : at % cols > 0) visit(at - 1, at);
            if (wraps ? at + 1 < cells : at % cols < cols - 1) visit(at + 1, at);
        }
    }
    scanf("%d", &queries);
    while (queries--) {
        int r1, c1, r2, c2;
        scanf("%d %d %d %d", &r1, &c1, &r2, &c2);
        int a = (r1 - 1) * cols + c1 - 1, b = (r2 - 1) * cols + c2 - 1;
        if ((region[a] & mask) == (region[b] & mask)) printf("%c\n", grid[a]);
        else puts("neither");
    }
}
