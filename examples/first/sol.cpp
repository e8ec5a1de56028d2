// Passes the sample, and is wrong.
#include <iostream>
#include <string>
#include <vector>
using namespace std;

int n, m;
vector<string> g;

void fill(int r, int c) {
    if (r < 0 || r >= n || c < 0 || c >= m || g[r][c] == '#') return;
    g[r][c] = '#';
    fill(r + 1, c);
    fill(r + 1, c);
    fill(r, c - 1);
    fill(r, c + 1);
}

int main() {
    cin >> n >> m;
    g.resize(n);
    for (string &row : g) cin >> row;
    int rooms = 0;
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++)
            if (g[r][c] == '.') rooms++, fill(r, c);
    cout << rooms << "\n";
}
