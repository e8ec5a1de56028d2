# The guard puzzle as a contestant would write it. Clean input only. Ties: N, W, S, E.
import sys
from collections import deque

STEPS = {"N": (-1, 0), "W": (0, -1), "S": (1, 0), "E": (0, 1)}


def main():
    words = sys.stdin.read().split()
    side = int(words[0])
    rows, headings = words[2 : 2 + side], words[2 + side :]
    where = {mark: (r, c) for r, row in enumerate(rows) for c, mark in enumerate(row)}
    floor = {(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "X"}
    safe = set(floor)
    for guard, heading in zip(headings[::2], headings[1::2]):
        r, c = where[guard]
        while (r, c) in floor:
            safe.discard((r, c))
            r, c = r + STEPS[heading][0], c + STEPS[heading][1]
    routes = {where["E"]: ""} if where["E"] in safe else {}
    queue = deque(routes)
    while queue:
        r, c = queue.popleft()
        for letter, (down, across) in STEPS.items():
            cell = (r + down, c + across)
            if cell in safe and cell not in routes:
                routes[cell] = routes[r, c] + letter
                queue.append(cell)
    print("\n".join(routes[where["C"]]) if where["C"] in routes else -1)


main()
