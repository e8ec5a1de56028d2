// The cells on a shortest way from S to E.
#include "bug.h"

static const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
static struct State { int r, c, cells; } queue[40 * 40];
static int seen_in[40][40];

static int solve(int stamp) {
    int rows, cols, length = 0;
    char grid[40][41];
    scanf("%d %d", &cols, &rows);
    for (int r = 0; r < rows; r++) {
        scanf("%s", grid[r]);
        char *start = strchr(grid[r], 'S');
        if (start) queue[length++] = (struct State){r, start - grid[r], 1};
    }
    for (int next = 0; next < length; next++) {
        struct State at = queue[next];
        if (grid[at.r][at.c] == 'E') return at.cells;
        for (int d = 0; d < 4; d++) {
            int r = at.r + DR[d], c = at.c + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= cols) continue;
            if (grid[r][c] == '#' || seen_in[r][c] == stamp) continue;
            seen_in[r][c] = stamp;
            queue[length++] = (struct State){r, c, at.cells + 1};
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    int cases;
    scanf("%d", &cases);
    for (int number = 1; number <= cases; number++)
        printf("%d\n", solve(has_bug("byte-stamp") ? number % 256 : number));
}
