//! What the start's heading adds to a search that counts moves only.
//!
//! After its first move a shortest program alternates one turn and one move, and never comes back
//! to the start. So the fast searches run backward from the destination, as a rook moves, and
//! price the turns before the first move last.

use super::{MODULUS, Programs};
use crate::grid::geometry::Heading;

/// The best programs offered so far.
pub(super) struct Shortest {
    facing: Heading,
    length: u32,
    count: u64,
}

impl Shortest {
    pub fn new(facing: Heading) -> Self {
        Self { facing, length: u32::MAX, count: 0 }
    }

    /// Offers `ways` programs whose first move is along `heading`, with `later_moves` after it.
    pub fn offer(&mut self, heading: Heading, later_moves: u32, ways: u32) {
        // An about-turn is two commands, and either left-left or right-right.
        let (turns, spellings) =
            [(0, 1), (1, 1), (2, 2), (1, 1)][(4 + heading as usize - self.facing as usize) % 4];
        let length = turns + 1 + 2 * later_moves;
        if length < self.length {
            (self.length, self.count) = (length, 0);
        }
        if length == self.length {
            self.count += u64::from(ways) * spellings;
        }
    }

    /// Whether a program with `later_moves` after its first is too long already.
    #[inline(always)]
    pub fn excludes(&self, later_moves: u32) -> bool {
        1 + 2 * later_moves > self.length
    }

    pub fn programs(&self) -> Option<Programs> {
        (self.length != u32::MAX).then_some(Programs {
            length: self.length,
            count: (self.count % u64::from(MODULUS)) as u32,
        })
    }
}
