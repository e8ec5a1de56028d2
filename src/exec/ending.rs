//! What a run's last words tell of why it ended.

use super::{Limits, Run};

/// What only a runtime says, and only of a panic or of an exception that nothing caught. A program
/// may refuse a file with any words of its own, such as "fatal error".
const UNCAUGHT: [&str; 10] = [
    "Exception in thread \"",
    "terminate called ",
    "libc++abi: terminating",
    "' panicked at ",
    ") panicked at ",
    " [running]:\n",
    "\nNode.js v",
    "An unhandled exception occurred at $",
    "Unhandled exception. ",
    "\n  $0000",
];
const PYTHON_TRACEBACK: &str = "Traceback (most recent call last):";
/// Python's status after an uncaught exception.
const PYTHON_FAILURE: i32 = 1;
const OUT_OF_MEMORY: [&str; 7] = [
    "bad_alloc",
    "MemoryError",
    "allocation-size-too-big",
    "exceeds maximum supported size",
    "out of memory",
    "out-of-memory",
    "memory allocation of ",
];
const OUT_OF_STACK: [&str; 6] = [
    "RecursionError",
    "StackOverflowError",
    "Maximum call stack size exceeded",
    "has overflowed its stack",
    "fatal error: stack overflow",
    "Sanitizer: stack-overflow",
];
/// Windows's `STATUS_STACK_OVERFLOW`.
const STACK_OVERFLOW_CODE: i32 = 0xC000_00FD_u32 as i32;

impl Run {
    /// Whether it panicked, or threw an exception that nothing caught.
    pub fn has_thrown(&self) -> bool {
        self.status == Some(PYTHON_FAILURE) && self.stderr.has(PYTHON_TRACEBACK)
            || self.says_any(&UNCAUGHT)
    }

    pub fn was_refused_memory(&self) -> bool {
        self.says_any(&OUT_OF_MEMORY)
    }

    /// Native code that overflows its stack only gets a signal, so its memory has to tell.
    pub fn has_overflowed_stack(&self, limits: &Limits) -> bool {
        let signal = self.rejection.as_ref().and_then(|rejection| rejection.signal);
        let has_filled_stack = self.memory >= limits.stack() / 10 * 9;
        self.says_any(&OUT_OF_STACK)
            || signal.is_some_and(|signal| signal == STACK_OVERFLOW_CODE || has_filled_stack)
    }

    fn says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.stderr.has(words))
    }
}
