//! The part of a flagged file that fits beside a question.

use forewarn_core::text::{clipped, counted};

use super::written::Written;
use crate::ui::{BOLD, DIM, Lines, PLAIN};

const MAX_LINES: usize = 14;
const MAX_WIDTH: usize = 140;
const CONTEXT: usize = 2;

/// The written lines with some around them, or the top of the file if all of it was written.
pub fn render(out: &mut Lines, content: &str, written: &Written) {
    if content.contains('\0') {
        return out.styled(DIM, "  (a binary file)");
    }
    let is_within = |number: usize, slack: usize| {
        let next = written.lines.partition_point(|lines| lines.end() + slack < number);
        written.lines.get(next).is_some_and(|lines| number + slack >= *lines.start())
    };
    let mut near = (1..)
        .zip(content.lines())
        .filter(|(number, _)| written.lines.is_empty() || is_within(*number, CONTEXT));
    let mut previous = None;
    for (number, line) in near.by_ref().take(MAX_LINES) {
        if previous.replace(number).is_some_and(|previous| previous + 1 < number) {
            out.styled(DIM, "      …");
        }
        let (style, mark) = if is_within(number, 0) { (BOLD, '>') } else { (PLAIN, '|') };
        let line = clipped(line, MAX_WIDTH).replace('\t', "    ");
        out.spans(&[(DIM, &format!("{number:5} {mark} ")), (style, &line)]);
    }
    let rest = near.count();
    if rest > 0 {
        out.styled(DIM, format!("      … {}", counted(rest, "more line")));
    }
}
