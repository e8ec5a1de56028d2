//! What can be reached by steps north, east, south and west.

use std::collections::VecDeque;

use super::BitGrid;
use super::geometry::{Cell, Heading};

pub(crate) const UNREACHED: u32 = u32::MAX;

/// The cells of `open` that lie in the same runs of ones as `seeds`, which are among them.
///
/// ```text
/// open    0 1 1 1 1 0 1 1      lowest bit first
/// seeds   0 0 1 0 0 0 0 0      adding them carries to the end of the run,
/// sum     0 1 0 0 0 1 1 1      and the mirror image does the same the other way
/// ```
fn fill_runs(seeds: u64, open: u64) -> u64 {
    let upward = |seeds: u64, open: u64| seeds | open & !open.wrapping_add(seeds);
    upward(seeds, open) | upward(seeds.reverse_bits(), open.reverse_bits()).reverse_bits()
}

/// The open cells that are linked to `start`, found 64 at a time. None are if it is closed.
pub(crate) fn reachable(floor: &BitGrid, start: Cell) -> BitGrid {
    let mut reached = BitGrid::closed(floor.size());
    if !floor.is_open(start) {
        return reached;
    }
    let mut waiting = vec![(start.row, start.col / 64, 1_u64 << (start.col % 64))];
    while let Some((row, word, seeds)) = waiting.pop() {
        if row >= floor.size().rows || word >= floor.stride() {
            continue;
        }
        let unseen = floor.row(row)[word] & !reached.row(row)[word];
        let fresh = fill_runs(seeds & unseen, unseen);
        if fresh == 0 {
            continue;
        }
        reached.row_mut(row)[word] |= fresh;
        waiting.push((row.wrapping_sub(1), word, fresh));
        waiting.push((row + 1, word, fresh));
        waiting.push((row, word.wrapping_sub(1), fresh << 63));
        waiting.push((row, word + 1, fresh >> 63));
    }
    reached
}

/// The steps from the nearest of `starts` to each cell, in reading order. A closed cell has a
/// distance if it is beside an open one, but nothing is reached through it.
pub(crate) fn distances(floor: &BitGrid, starts: &[Cell]) -> Vec<u32> {
    let size = floor.size();
    let mut distances = vec![UNREACHED; size.area()];
    let mut queue: VecDeque<Cell> = starts.iter().copied().collect();
    for &start in starts {
        distances[size.index(start)] = 0;
    }
    while let Some(cell) = queue.pop_front() {
        let steps = distances[size.index(cell)] + 1;
        for next in Heading::ALL.map(|heading| cell.step(heading)) {
            if size.contains(next) && distances[size.index(next)] == UNREACHED {
                distances[size.index(next)] = steps;
                if floor.is_open(next) {
                    queue.push_back(next);
                }
            }
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::geometry::Size;
    use crate::grid::layouts::scattered;
    use crate::grid::rng::Rng;

    #[test]
    fn the_flood_by_words_reaches_what_a_queue_does() {
        let mut rng = Rng::new(1, "flood", 0);
        for cols in [1, 7, 63, 64, 65, 128, 200] {
            for percent in [0, 25, 40] {
                let size = Size::new(20, cols);
                let mut floor = scattered(&mut rng, size, percent);
                let start = rng.cell(size);
                floor.set(start, true);
                let (reached, steps) = (reachable(&floor, start), distances(&floor, &[start]));
                for cell in size.cells() {
                    assert_eq!(
                        reached.is_open(cell),
                        floor.is_open(cell) && steps[size.index(cell)] != UNREACHED
                    );
                }
            }
        }
    }
}
