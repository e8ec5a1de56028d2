// A generator as a contestant writes it: labyrinth_gen SEED SIDE. With a negative side, each is drawn up to that.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

int main(int, char **argv) {
    std::mt19937 random(std::atoi(argv[1]));
    int side = std::atoi(argv[2]);
    int rows = side > 0 ? side : 1 + random() % -side, cols = side > 0 ? side : 2 + random() % (-side - 1);
    std::string cells(rows * cols, '.');
    for (char &cell : cells)
        if (random() % 4 == 0) cell = '#';
    int start = random() % cells.size();
    cells[start] = 'A';
    cells[(start + 1 + random() % (cells.size() - 1)) % cells.size()] = 'B';
    std::printf("%d %d\n", rows, cols);
    for (int row = 0; row < rows; row++) std::printf("%.*s\n", cols, &cells[row * cols]);
}
