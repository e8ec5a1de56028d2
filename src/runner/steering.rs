//! Hands each block the corpus to steer by, so that the number of threads changes nothing.
//!
//! Blocks are taken in rounds, and a block sees the results of all rounds but the one just before
//! its own. That lag lets threads go on while the slowest block of a round is still running.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::problem::steering::Corpus;
use crate::system::watchdog::TICK;

const ROUND: u64 = 32;

pub(super) struct Snapshots {
    /// By the number of rounds whose results they hold.
    by_rounds: Mutex<HashMap<u64, Arc<Corpus>>>,
    published: Condvar,
}

impl Snapshots {
    pub fn new(first: &Corpus) -> Self {
        let by_rounds = HashMap::from([(0, Arc::new(first.clone()))]);
        Self { by_rounds: Mutex::new(by_rounds), published: Condvar::new() }
    }

    fn locked(&self) -> MutexGuard<'_, HashMap<u64, Arc<Corpus>>> {
        self.by_rounds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `corpus` holds the results of the first `turns` blocks.
    pub fn offer(&self, turns: u64, corpus: &Corpus) {
        if turns.is_multiple_of(ROUND) {
            let rounds = turns / ROUND;
            let mut snapshots = self.locked();
            snapshots.insert(rounds, Arc::new(corpus.clone()));
            snapshots.retain(|&held, _| held + 1 >= rounds);
            self.published.notify_all();
        }
    }

    /// Waits for the corpus of block number `turn`, unless `should_stop` comes true first.
    pub fn wait_for(&self, turn: u64, should_stop: &dyn Fn() -> bool) -> Option<Arc<Corpus>> {
        let rounds = (turn / ROUND).saturating_sub(1);
        let mut snapshots = self.locked();
        while !snapshots.contains_key(&rounds) && !should_stop() {
            snapshots = self
                .published
                .wait_timeout(snapshots, TICK)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        snapshots.get(&rounds).cloned()
    }
}
