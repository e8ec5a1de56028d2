// Labyrinth as a contestant writes it, with a queue of pairs.
import java.io.*;
import java.util.*;

public class Labyrinth {
    public static void main(String[] args) throws IOException {
        BufferedReader br = new BufferedReader(new InputStreamReader(System.in));
        StringTokenizer st = new StringTokenizer(br.readLine());
        int n = Integer.parseInt(st.nextToken()), m = Integer.parseInt(st.nextToken());
        int[] dx = {-1, 1, 0, 0}, dy = {0, 0, -1, 1};
        char[][] g = new char[n][];
        boolean[][] vis = new boolean[n][m];
        int[][] par = new int[n][m];
        Queue<int[]> q = new ArrayDeque<>();
        for (int i = 0; i < n; i++) {
            g[i] = br.readLine().toCharArray();
            for (int j = 0; j < m; j++)
                if (g[i][j] == 'A') {
                    vis[i][j] = true;
                    q.add(new int[] {i, j});
                }
        }
        while (!q.isEmpty()) {
            int[] cur = q.poll();
            int x = cur[0], y = cur[1];
            if (g[x][y] == 'B') {
                StringBuilder sb = new StringBuilder();
                while (g[x][y] != 'A') {
                    int d = par[x][y];
                    sb.append("UDLR".charAt(d));
                    x -= dx[d];
                    y -= dy[d];
                }
                System.out.println("YES");
                System.out.println(sb.length());
                System.out.println(sb.reverse());
                return;
            }
            for (int d = 0; d < 4; d++) {
                int nx = x + dx[d], ny = y + dy[d];
                if (nx < 0 || ny < 0 || nx >= n || ny >= m || vis[nx][ny] || g[nx][ny] == '#') continue;
                vis[nx][ny] = true;
                par[nx][ny] = d;
                q.add(new int[] {nx, ny});
            }
        }
        System.out.println("NO");
    }
}
