//! Queries followed through many runs: over months in a [`History`], or over one experiment in a [`Sweep`].

mod history;
mod spread;
mod sweep;
mod track;

pub use history::{History, Step};
pub use spread::Spread;
pub use sweep::{Level, Sweep, SweptQuery};
pub use track::{Event, Point, Track};
