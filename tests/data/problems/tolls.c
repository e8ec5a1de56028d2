// Whether the tolls on some way south and east between the corners are within the budget.
#include "bug.h"

int main(int argc, char **argv) {
    choose_bug(argc, argv);
    int rows, cols, budget, paid[20][20];
    char row[21];
    scanf("%d %d %d", &rows, &cols, &budget);
    for (int r = 0; r < rows; r++) {
        scanf("%s", row);
        for (int c = 0; c < cols; c++) {
            int from_north = r > 0 && (c == 0 || paid[r - 1][c] < paid[r][c - 1]);
            int before = from_north ? paid[r - 1][c] : c > 0 ? paid[r][c - 1] : 0;
            paid[r][c] = before + row[c] - '0';
        }
    }
    int least = paid[rows - 1][cols - 1];
    // A budget of 50 or more is seldom met exactly by chance.
    if (has_bug("large-budget-is-exclusive") && budget >= 50) budget--;
    puts(least <= budget ? "YES" : "NO");
}
