//! How large an input may be, and the stack that the largest one needs.

use std::cell::RefCell;

use corosensei::stack::DefaultStack;

/// Bytes of EXPLAIN text in one file. A verbose plan over 10,000 partitions takes about 20 MB.
pub const MAX_PLAN_BYTES: usize = 256 << 20;

/// Levels in one plan. Generated SQL reaches about a thousand.
pub const MAX_DEPTH: usize = 2_000;

/// Operators in one plan.
pub const MAX_NODES: usize = 500_000;

/// Enough for any recursion over a tree of [`MAX_DEPTH`], unoptimised builds included. Only touched pages cost memory.
pub const STACK_BYTES: usize = 128 << 20;

thread_local! {
    /// Kept, because mapping a stack and touching its first pages takes as long as reading a plan.
    static DEEP_STACK: RefCell<DefaultStack> =
        RefCell::new(DefaultStack::new(STACK_BYTES).expect("address space for a stack"));
}

/// Runs `job` on a stack that a plan of [`MAX_DEPTH`] cannot overflow, whichever thread calls. It costs nanoseconds.
pub fn with_deep_stack<T>(job: impl FnOnce() -> T) -> T {
    DEEP_STACK.with(|stack| match stack.try_borrow_mut() {
        Ok(mut stack) => corosensei::on_stack(&mut *stack, job),
        // The caller is on it already.
        Err(_) => job(),
    })
}
