// The fewest tilts, up to ten, that drop R into O and leave B on the board, or -1.
#include "bug.h"

static char board[101], seen[100][100];
static struct State { int red, blue, tilts; } queue[100 * 100 + 1];

static int roll(int at, int step, int other) {
    while (board[at] != 'O' && board[at + step] != '#' && (at + step != other || board[other] == 'O'))
        at += step;
    return at;
}

static int solve(void) {
    int most = has_bug("allows-eleven-tilts") ? 11 : 10;
    int may_follow = has_bug("blue-may-follow"), ignores_blue = has_bug("seen-ignores-blue");
    int rows, cols, length = 0;
    scanf("%d %d", &rows, &cols);
    for (int r = 0; r < rows; r++) scanf("%s", board + r * cols);
    int steps[] = {-cols, cols, -1, 1};
    queue[length++] = (struct State){strchr(board, 'R') - board, strchr(board, 'B') - board, 0};
    for (int next = 0; next < length && queue[next].tilts < most; next++) {
        struct State at = queue[next];
        for (int d = 0; d < 4; d++) {
            int red = roll(at.red, steps[d], at.blue);
            int blue = roll(at.blue, steps[d], red);
            red = roll(red, steps[d], blue);
            if (board[red] == 'O' && (board[blue] != 'O' || may_follow)) return at.tilts + 1;
            if (board[blue] == 'O' || seen[red][ignores_blue ? 0 : blue]) continue;
            seen[red][ignores_blue ? 0 : blue] = 1;
            queue[length++] = (struct State){red, blue, at.tilts + 1};
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    printf("%d\n", solve());
}
