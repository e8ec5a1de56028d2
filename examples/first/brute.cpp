// Numbers the cells, and lets each take a neighbour's lower number until nothing changes.
#include <iostream>
#include <numeric>
#include <string>
#include <vector>
using namespace std;

int main() {
    int n, m;
    cin >> n >> m;
    string g;
    for (string row; cin >> row;) g += row;
    vector<int> room(n * m);
    iota(room.begin(), room.end(), 0);
    for (bool changed = true; changed;) {
        changed = false;
        for (int a = 0; a < n * m; a++)
            for (int b : {a % m ? a - 1 : a, a >= m ? a - m : a})
                if (g[a] == '.' && g[b] == '.' && room[a] != room[b])
                    room[a] = room[b] = min(room[a], room[b]), changed = true;
    }
    int rooms = 0;
    for (int a = 0; a < n * m; a++) rooms += g[a] == '.' && room[a] == a;
    cout << rooms << "\n";
}
