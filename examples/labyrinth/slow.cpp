// Improves the distances from B over and over until none changes. It is right, and slow on long walks.
#include <iostream>
#include <string>
#include <vector>
using namespace std;

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1}, FAR = 1e9;

int main() {
    ios::sync_with_stdio(false);
    int n, m;
    cin >> n >> m;
    string cells, row;
    while (cin >> row) cells += row;
    vector<int> steps(n * m, FAR), way(n * m);
    steps[cells.find('B')] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (int at = 0; at < n * m; at++) {
            for (int d = 0; d < 4 && cells[at] != '#'; d++) {
                int r = at / m + DR[d], c = at % m + DC[d];
                if (r < 0 || r >= n || c < 0 || c >= m || steps[r * m + c] + 1 >= steps[at]) continue;
                steps[at] = steps[r * m + c] + 1;
                way[at] = d;
                changed = true;
            }
        }
    }
    int at = cells.find('A');
    if (steps[at] == FAR) {
        cout << "NO\n";
        return 0;
    }
    cout << "YES\n" << steps[at] << "\n";
    for (; steps[at] > 0; at += DR[way[at]] * m + DC[way[at]]) cout << "UDLR"[way[at]];
    cout << "\n";
}
