//! Standard error: progress, notes and errors.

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

fn say(label: &str, style: Style, message: impl Display) {
    _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", printable(message));
}

/// Messages quote users' files, which must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', " ")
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
