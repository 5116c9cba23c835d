//! All sources joined: what is in force, lines of supersession, and what governs a path.

mod book;
mod bounds;
mod join;
mod library;
mod place;
mod probes;
mod supersession;
mod union;

pub use book::Book;
pub(crate) use library::{Library, Loaded};
pub(crate) use place::{Place, working_file};
