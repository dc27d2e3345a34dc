//! Times one job through the Rust library, for `benches/speed.py`, and prints its best time in seconds.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use planscope::compare::{self, KeepPlans};
use planscope::gate::{Config, Gate};
use planscope::{Result, Statement, Target, engines, explain, input, read};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let connection = engines::Options::default();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["parse", file] => {
            let text = std::fs::read_to_string(file).expect("a plan file");
            time(|| Ok(read::plan(&text, None)?.fingerprints()))
        }
        ["compare", before, after] => {
            time(|| compare::paths(Path::new(before), Path::new(after), <_>::default(), &<_>::default()))
        }
        ["show", run, id] => time(|| {
            let run = input::open(Path::new(run), None)?;
            Ok(input::find(&run, id)?[0].plan.as_ref().map(|plan| plan.load().map(|plan| plan.fingerprints())))
        }),
        ["explain", db, sql] => {
            time(|| explain::explain(&mut *Target::parse(db, None)?.open(&connection)?, &Statement::new(sql), false))
        }
        ["check", config] => {
            time(|| Gate::open(Config::load(Path::new(config))?, &connection)?.check(&[], KeepPlans::None, &mut |_| {}))
        }
        _ => {
            eprintln!("benches/speed.py runs this");
            Ok(())
        }
    }
}

/// At least three runs, and as many as fit in half a second.
fn time<T>(mut job: impl FnMut() -> Result<T>) -> Result<()> {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        black_box(job()?);
        times.push(start.elapsed());
    }
    println!("{}", times.iter().min().unwrap_or(&Duration::ZERO).as_secs_f64());
    Ok(())
}
