# Breadth-first search from A.
from collections import deque

n, m = map(int, input().split())
grid = [input() for _ in range(n)]
start, goal = (divmod("".join(grid).index(mark), m) for mark in "AB")
came = {start: None}
todo = deque([start])
while todo:
    r, c = todo.popleft()
    for move, r2, c2 in ("U", r - 1, c), ("D", r + 1, c), ("L", r, c - 1), ("R", r, c + 1):
        if 0 <= r2 < n and 0 <= c2 < m and grid[r2][c2] != "#" and (r2, c2) not in came:
            came[r2, c2] = move, (r, c)
            todo.append((r2, c2))
if goal in came:
    moves = []
    while goal != start:
        move, goal = came[goal]
        moves.append(move)
    print("YES", len(moves), "".join(reversed(moves)), sep="\n")
else:
    print("NO")
