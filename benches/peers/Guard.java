// The guard puzzle as a contestant would write it. Clean input only. Ties: N, W, S, E.
import java.util.*;

public class Guard {
    static final String HEADINGS = "NWSE";

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int side = in.nextInt(), guards = in.nextInt(), width = side + 2;
        int[] step = {-width, -1, width, 1};
        char[] grid = new char[width * width];
        Arrays.fill(grid, 'X');
        for (int row = 1; row <= side; row++) in.next().getChars(0, side, grid, row * width + 1);
        String cells = new String(grid);
        boolean[] closed = new boolean[grid.length];
        for (int i = 0; i < guards; i++) {
            int seen = cells.indexOf(in.next()), heading = HEADINGS.indexOf(in.next());
            for (; grid[seen] != 'X'; seen += step[heading]) closed[seen] = true;
        }
        int entrance = cells.indexOf('E');
        int[] came = new int[grid.length];
        ArrayDeque<Integer> queue = new ArrayDeque<>();
        if (!closed[entrance]) queue.add(entrance);
        closed[entrance] = true;
        while (!queue.isEmpty()) {
            int here = queue.poll();
            if (grid[here] == 'C') {
                StringBuilder route = new StringBuilder();
                for (; here != entrance; here -= step[came[here]]) route.append('\n').append(HEADINGS.charAt(came[here]));
                System.out.print(route.reverse());
                return;
            }
            for (int heading = 0; heading < 4; heading++) {
                int next = here + step[heading];
                if (grid[next] == 'X' || closed[next]) continue;
                closed[next] = true;
                came[next] = heading;
                queue.add(next);
            }
        }
        System.out.println(-1);
    }
}
