// The time in which J leaves the grid ahead of the fires, or -1.
#include "bug.h"

static const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
static char grid[1000][1001];
static struct Item { int r, c, time, is_fire; } queue[1000 * 1000 + 200];
static int fires;

static int solve(void) {
    int rows, cols, is_one_fire = has_bug("one-fire-only");
    struct Item runner = {0};
    scanf("%d %d", &rows, &cols);
    if (!has_bug("fires-stay-between-cases") || fires > 100) fires = 0;
    for (int r = 0; r < rows; r++) {
        scanf("%s", grid[r]);
        for (int c = 0; c < cols; c++) {
            if (grid[r][c] == 'F' && !(is_one_fire && fires)) queue[fires++] = (struct Item){r, c, 0, 1};
            if (grid[r][c] == 'J') runner = (struct Item){r, c, 0, 0};
        }
    }
    int length = fires;
    queue[length++] = runner;
    for (int next = 0; next < length; next++) {
        struct Item at = queue[next];
        for (int d = 0; d < 4; d++) {
            int r = at.r + DR[d], c = at.c + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= cols) {
                if (!at.is_fire) return at.time + 1;
            } else if (grid[r][c] == '.') {
                grid[r][c] = '#';
                queue[length++] = (struct Item){r, c, at.time + 1, at.is_fire};
            }
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    int cases;
    scanf("%d", &cases);
    while (cases--) {
        int time = solve();
        printf("%d\n", has_bug("short-clock") ? (short)time : time);
    }
}
