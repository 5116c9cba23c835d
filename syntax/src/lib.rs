//! The languages that forewarn reads: their definitions by name, and patterns on their text and syntax.
//!
//! ```
//! use forewarn_syntax::{CodePattern, Language, Parsed};
//!
//! let python = Language::of("src/cart.py").unwrap();
//! let file = Parsed::new(python, "class Cart:\n    def total(self):\n        return float(1)\n").unwrap();
//! assert_eq!(file.select(&["Cart.total"]).unwrap()[0].lines, 2..=3);
//! assert_eq!(CodePattern::new(python, "float($$$)").unwrap().lines_in(&file), [3]);
//! ```

#![warn(missing_docs)]

mod definitions;
mod languages;
mod lines;
mod pattern;
mod sed;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::StrDoc;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

pub use definitions::{Definition, may_define, names};
pub use languages::{LANGUAGES, Language};
pub use lines::{LinePattern, Notation, line_from, line_start};
pub use pattern::{CodePattern, fixed_parts};
pub use sed::{Dialect, Sed};

/// The largest file that is parsed.
pub const MAX_BYTES: usize = 1 << 20;
/// Parsing is given up after this long.
pub const DEADLINE: Duration = Duration::from_secs(1);

/// The text and the syntax tree of one file.
pub struct Parsed(AstGrep<StrDoc<&'static Language>>);

/// A text, and what came of parsing it.
type Attempt = (&'static str, String, Option<Rc<Parsed>>);

thread_local! {
    /// Several rules ask about the same two texts: a file before a change, and after it.
    static RECENT: RefCell<Vec<Attempt>> = const { RefCell::new(Vec::new()) };
}

impl Parsed {
    /// `None` past [`MAX_BYTES`] or the [`DEADLINE`].
    pub fn new(language: &'static Language, text: &str) -> Option<Rc<Self>> {
        if text.len() > MAX_BYTES {
            return None;
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some(known) = recent.iter().find(|one| one.0 == language.name && one.1 == text) {
                return known.2.clone();
            }
            let parsed = Self::within(language, text, DEADLINE).map(Rc::new);
            recent.insert(0, (language.name, text.to_owned(), parsed.clone()));
            recent.truncate(2);
            parsed
        })
    }

    fn within(language: &'static Language, text: &str, time: Duration) -> Option<Self> {
        let (mut parser, began) = (Parser::new(), Instant::now());
        parser.set_language(&(language.grammar)()).ok()?;
        let mut goes_on = |_: &ParseState| {
            if began.elapsed() < time { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut goes_on);
        let mut read = |from: usize, _| text.as_bytes().get(from..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options))?;
        Some(Self(AstGrep::doc(StrDoc { src: text.to_owned(), lang: language, tree })))
    }

    fn root(&self) -> Node<'_> {
        self.0.root().get_inner_node()
    }

    fn text_of(&self, node: Node<'_>) -> &str {
        self.0.source().get(node.byte_range()).unwrap_or_default()
    }
}

/// Visits `top` and what is below it, each with its ancestors from `top` down, wherever `visit`
/// asks to go deeper.
fn walk<'t>(top: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let (mut cursor, mut ancestors) = (top.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if ancestors.pop().is_none() || !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The outermost nodes that made no sense, and those that the parser had to make up.
fn faults(top: Node<'_>) -> Vec<Node<'_>> {
    let mut faults = Vec::new();
    walk(top, |node, _| {
        let is_fault = node.is_error() || node.is_missing();
        faults.extend(is_fault.then_some(node));
        node.has_error() && !is_fault
    });
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parsing_stops_at_the_size_limit_and_at_the_deadline() {
        let (python, text) = (Language::of("a.py").unwrap(), "x = 1\n".repeat(1_000));
        assert!(Parsed::within(python, &text, Duration::MAX).is_some());
        assert!(Parsed::within(python, &text, Duration::ZERO).is_none());
        assert!(Parsed::new(python, &"#".repeat(MAX_BYTES + 1)).is_none());
    }
}
