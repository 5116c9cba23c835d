//! All sources joined: what is in force, lines of supersession, and what governs a path.

mod book;

pub use book::Book;
