//! Times one job through the Rust library, for `benches/speed.py`, and prints its best time in seconds.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use planscope::compare::{self, KeepPlans};
use planscope::engines::Session;
use planscope::explain::{self, Variant};
use planscope::gate::{Config, Gate};
use planscope::report::{Format, Report};
use planscope::whatif::{self, Proposal};
use planscope::{Result, Statement, Target, Workload, advise, collect, history, input, read, redact, run, sweep};

#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let (target, workload) = (|db| Target::parse(db, None), |path| Workload::load(Path::new(path), "sqlite"));
    let open = |db| -> Result<Box<dyn Session>> { Ok(target(db)?.open(&<_>::default())?) };
    let gate = |config| Gate::open(Config::load(Path::new(config))?, &<_>::default());
    let compared = |before, after, keep_plans| {
        let options = compare::Options { keep_plans, ..<_>::default() };
        compare::paths(Path::new(before), Path::new(after), <_>::default(), &options)
    };
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["parse", ref files @ ..] => {
            let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).expect("a plan file")).collect();
            time(|| texts.iter().map(|text| Ok(read::plan(text, None)?.fingerprint())).collect::<Result<Vec<_>>>())
        }
        ["compare", before, after] => time(|| compared(before, after, KeepPlans::None)),
        ["page", before, after] => time(|| {
            Ok(Report::Comparison(&compared(before, after, KeepPlans::All)?).to_text(Format::Html, &<_>::default())?)
        }),
        ["show", run, id] => time(|| {
            let run = input::open(Path::new(run), None)?;
            let plan = input::find(&run, id)?[0].plan.as_ref().expect("a plan").load()?;
            Ok(Report::Plan(&plan).to_text(Format::Text, &<_>::default())?)
        }),
        ["redact", run] => time(|| redact::run(&input::open(Path::new(run), None)?, "k", false)),
        ["history", folder] => time(|| history::history(Path::new(folder), None, &<_>::default())),
        ["collect", log] => time(|| collect::from_logs(&[log.into()], &<_>::default())),
        ["explain", db, sql] => time(|| explain::explain(&mut *open(db)?, &Statement::new(sql), false)),
        ["diff", db, before, after] => time(|| {
            let before = Variant { session: &mut *open(db)?, statement: &Statement::new(before) };
            let after = Variant { session: &mut *open(db)?, statement: &Statement::new(after) };
            explain::diff(before, after, false, &<_>::default())
        }),
        ["whatif", db, sql, index] => time(|| {
            let (session, proposal) = (open(db)?, Proposal { create: vec![index.into()], drop: Vec::new() });
            let query = explain::alone(&*session, &Statement::new(sql))?;
            whatif::whatif(session, &query, &proposal, &<_>::default(), &mut |_| {})
        }),
        ["run", db, path] => time(|| run::on(&mut *open(db)?, &workload(path)?, &<_>::default(), &mut |_| {})),
        ["advise", db, path] => time(|| advise::advise(open(db)?, &workload(path)?, &<_>::default(), &mut |_| {})),
        ["sweep", db, path] => {
            time(|| sweep::sweep(&target(db)?, &<_>::default(), &workload(path)?, &<_>::default(), &mut |_| {}))
        }
        ["accept", config] => time(|| gate(config)?.accept(&[], &mut |_| {})),
        ["check", config] => time(|| gate(config)?.check(&[], KeepPlans::None, &mut |_| {})),
        _ => {
            eprintln!("benches/speed.py runs this");
            Ok(())
        }
    }
}

/// As many runs as fit in a second, and two at least.
fn time<T>(mut job: impl FnMut() -> Result<T>) -> Result<()> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    for _ in (0..).take_while(|&runs| runs < 2 || began.elapsed() < Duration::from_secs(1)) {
        let start = Instant::now();
        black_box(job()?);
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64());
    Ok(())
}
