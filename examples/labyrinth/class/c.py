# It is unfinished.
n, m = map(int, input().split()
