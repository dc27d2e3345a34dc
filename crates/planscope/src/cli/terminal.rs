//! Standard error: progress, notes and errors.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::run::Progress;

pub fn choose_colour(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

pub fn note(message: impl Display) {
    say("", Style::new(), message);
}

pub fn warning(message: impl Display) {
    say("warning: ", AnsiColor::Yellow.on_default().bold(), message);
}

pub fn error(message: impl Display) {
    say("error: ", AnsiColor::Red.on_default().bold(), message);
}

/// Prints the help that was asked for, or what is wrong with `args`.
pub fn usage(error: &clap::Error, args: &[OsString]) {
    let plain = error.to_string();
    let safe = printable(without_secrets(&plain, args));
    if error.use_stderr() && safe != plain { note(safe.trim_end()) } else { _ = error.print() }
}

/// A message may quote an argument, or the value in `--option=a,b`, and any of them may be a URL in the wrong place.
pub fn without_secrets(message: &str, args: &[OsString]) -> String {
    let mut message = message.to_owned();
    for arg in args.iter().map(|arg| arg.to_string_lossy()) {
        let value = arg.split_once('=').map_or(&*arg, |(_, value)| value);
        let after_short = arg.strip_prefix('-').and_then(|rest| rest.get(1..));
        for quoted in [&*arg, value].into_iter().chain(after_short).chain(value.split(',')) {
            let hidden = crate::engines::without_secrets(quoted);
            if hidden != quoted && !std::path::Path::new(quoted).exists() {
                message = message.replace(quoted, &hidden);
            }
        }
    }
    message
}

fn say(label: &str, style: Style, message: impl Display) {
    _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", printable(message));
}

/// Messages quote users' files, which must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().split('\n').map(crate::report::printable).collect::<Vec<_>>().join("\n")
}

/// Runs `job` with a progress bar, which only a terminal shows.
pub fn with_progress<T>(job: impl FnOnce(&mut dyn FnMut(Progress)) -> T) -> T {
    let bar = ProgressBar::new(0);
    if bar.is_hidden() {
        return job(&mut |_| {});
    }
    let style =
        ProgressStyle::with_template("{prefix:>10.bold} {bar:24.cyan/dim} {percent:>3}% {elapsed:>4} {wide_msg}");
    bar.set_style(style.expect("a valid template").progress_chars("━╸─"));
    bar.enable_steady_tick(Duration::from_millis(200));
    let result = job(&mut |progress| {
        bar.set_prefix(progress.activity.to_owned());
        bar.set_message(printable(progress.subject));
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    });
    bar.finish_and_clear();
    result
}
