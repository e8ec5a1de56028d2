// A solution to `guard` with one mistake, for trying `mazebench stress`: it paints watched cells
// as walls, so one guard's sight line stops another's.
#include <iostream>
#include <queue>
#include <string>
#include <vector>

int main() {
    int side, guards;
    std::cin >> side >> guards;
    std::string map(side + 1, 'X');
    for (int row = 0; row < side; row++) {
        std::string cells;
        std::cin >> cells;
        map += 'X' + cells;
    }
    map += std::string(side + 2, 'X');

    const std::string original = map, letters = "NESW";
    const int step[] = {-side - 1, 1, side + 1, -1};
    while (guards--) {
        char number, heading;
        std::cin >> number >> heading;
        int at = original.find(number);
        do {
            map[at] = 'X';
            at += step[letters.find(heading)];
        } while (map[at] != 'X');  // The mistake: this should look at `original`.
    }

    std::queue<std::pair<int, std::string>> waiting;
    waiting.push({original.find('E'), ""});
    for (; !waiting.empty(); waiting.pop()) {
        auto [at, route] = waiting.front();
        if (map[at] == 'C') {
            std::cout << route;
            return 0;
        }
        if (map[at] == 'X') continue;
        map[at] = 'X';
        for (int way = 0; way < 4; way++) waiting.push({at + step[way], route + letters[way] + '\n'});
    }
    std::cout << "-1\n";
}
