// The fewest steps between the corners, with at most k cells of 1 in a row.
#include "bug.h"

static const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
static struct State { int r, c, run, steps; } queue[20 * 20 * 21 + 1];

static int solve(void) {
    int never_resets = has_bug("run-never-resets"), ignores_run = has_bug("seen-ignores-run");
    int rows, cols, k, grid[20][20], length = 0;
    char seen[20][20][21] = {0};
    scanf("%d %d %d", &rows, &cols, &k);
    if (has_bug("no-room-for-twenty") && k == 20) k = 19;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) scanf("%d", &grid[r][c]);
    queue[length++] = (struct State){0, 0, 0, 0};
    for (int next = 0; next < length; next++) {
        struct State at = queue[next];
        if (at.r == rows - 1 && at.c == cols - 1) return at.steps;
        for (int d = 0; d < 4; d++) {
            int r = at.r + DR[d], c = at.c + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= cols) continue;
            int run = grid[r][c] ? at.run + 1 : never_resets ? at.run : 0;
            if (run > k || seen[r][c][ignores_run ? 0 : run]) continue;
            seen[r][c][ignores_run ? 0 : run] = 1;
            queue[length++] = (struct State){r, c, run, at.steps + 1};
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    int cases;
    scanf("%d", &cases);
    while (cases--) printf("%d\n", solve());
}
