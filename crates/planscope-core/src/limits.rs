//! How large an input may be, and the stack that the largest one needs.

/// Bytes of EXPLAIN text in one file. A verbose plan over 10,000 partitions takes about 20 MB.
pub const MAX_PLAN_BYTES: usize = 256 << 20;

/// Levels in one plan. Generated SQL reaches about a thousand.
pub const MAX_DEPTH: usize = 2_000;

/// Operators in one plan.
pub const MAX_NODES: usize = 500_000;

/// Enough for any recursion over a tree of [`MAX_DEPTH`], unoptimised builds included. Only touched pages cost memory.
pub const STACK_BYTES: usize = 128 << 20;

/// Runs `job` on a stack that a plan of [`MAX_DEPTH`] cannot overflow, whichever thread calls.
pub fn with_deep_stack<T>(job: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, job)
}

/// Wraps one level of a recursion. The stack grows only when it must, so a small plan pays nothing.
pub(crate) fn one_level_deeper<T>(job: impl FnOnce() -> T) -> T {
    // Several times the largest frames between two levels, which are serde's for a node when unoptimised.
    stacker::maybe_grow(128 << 10, 4 << 20, job)
}
