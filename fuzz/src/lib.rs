//! What each fuzz target does with its input, and what it holds to be true of the result.

pub mod edits;
pub mod formats;
pub mod hosts;
pub mod parsers;

/// The texts of one input, which a line of `%%` parts.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split("%%\n")
}
