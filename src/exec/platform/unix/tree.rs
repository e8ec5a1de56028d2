//! Ends everything that a run started.

use std::process::ExitStatus;
use std::time::Duration;

use super::kernel;
use super::system::{self, Reaped};
use crate::exec::meter::Sample;

/// Kills the program `leader` and all that it started, and gives its status and their usage.
pub(super) fn end_all(leader: i32) -> (ExitStatus, Sample) {
    if !kernel::ADOPTS_ORPHANS {
        // Once their parents are dead, they could not be found.
        kernel::descendants(leader).into_iter().for_each(system::kill);
    }
    // The leader is not reaped yet, so its number cannot have passed to another group.
    system::kill_group(leader);
    system::kill(leader);
    let (mut status, mut used) = (None, Sample::default());
    loop {
        match system::reap(status.is_none()) {
            Reaped::Child { pid, status: ended, cpu, memory } => {
                status = status.or((pid == leader).then_some(ended));
                used = Sample { cpu: used.cpu + cpu, memory: used.memory.max(memory), ..used };
            }
            Reaped::StillRunning => {
                kernel::descendants(leader).into_iter().for_each(system::kill);
                std::thread::sleep(Duration::from_micros(200));
            }
            Reaped::NoneLeft => return (status.unwrap_or_default(), used),
        }
    }
}
