//! Any text opens as a run or is refused, and what opens can be compared.

#![no_main]

use planscope_core::compare::{self, Options, Side};
use planscope_core::{Run, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, file) = (read::decode(bytes), bytes.to_vec());
    let fetch =
        move |at: std::ops::Range<u64>| Ok(read::decode(&file[at.start as usize..at.end as usize]).into_owned());
    let opened = if Run::is_benchbox(&text) { Run::from_benchbox(&text, None) } else { Run::from_lines(bytes, fetch) };
    let Ok(run) = opened else { return };
    _ = compare::runs(&run, &run, &Options::default());
    for pair in run.queries.windows(2) {
        let side = |at: usize| Some(Side { run: &run, query: &pair[at] });
        _ = compare::queries(side(0), side(1), &Options::default());
    }
});
