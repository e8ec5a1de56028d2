// A strict validator as a setter writes it, which reads stdin a character at a time.
#include <cstdio>

int main() {
    int rows, cols, starts = 0, goals = 0;
    if (std::scanf("%d %d", &rows, &cols) != 2 || rows < 1 || rows > 1000 || cols < 1 || cols > 1000) return 1;
    for (int row = 0; row < rows; row++) {
        if (getchar_unlocked() != '\n') return 1;
        for (int col = 0; col < cols; col++) {
            int cell = getchar_unlocked();
            starts += cell == 'A';
            goals += cell == 'B';
            if (cell != '.' && cell != '#' && cell != 'A' && cell != 'B') return 1;
        }
    }
    return !(getchar_unlocked() == '\n' && getchar_unlocked() == EOF && starts == 1 && goals == 1);
}
