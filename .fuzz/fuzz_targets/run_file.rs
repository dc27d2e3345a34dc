//! Any text opens as a run or is refused, and what opens can be compared.

#![no_main]

use std::io::BufReader;
use std::sync::Arc;

use planscope_core::compare::{self, Options, Side};
use planscope_core::run::Fetch;
use planscope_core::{Run, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, file) = (read::decode(bytes), bytes.to_vec());
    let fetch: Fetch = Arc::new(move |at| Ok(read::decode(&file[at.start as usize..at.end as usize]).into_owned()));
    // A small buffer, so that every kind of token comes to lie across two reads.
    let stream = BufReader::with_capacity(61, bytes);
    let opened = match (Run::is_benchbox_plans(&text), Run::is_benchbox(&text)) {
        (true, _) => Run::from_large_benchbox(None, stream, &fetch),
        (_, true) => Run::from_benchbox(&text, None),
        _ => Run::from_lines(stream, &fetch),
    };
    let Ok(run) = opened else { return };
    _ = compare::runs(&run, &run, &Options::default());
    for pair in run.queries.windows(2) {
        let side = |at: usize| Some(Side { run: &run, query: &pair[at] });
        _ = compare::queries(side(0), side(1), &Options::default());
    }
});
