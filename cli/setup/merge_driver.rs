//! Has this clone merge the ledger row by row. Other clones go on with `merge=union`.

use std::path::PathBuf;

use forewarn_core::{Checkout, files};

use super::plan::Part;

/// No comments mark these, since git drops those along with the section before them.
pub struct ExactLines(&'static [&'static str]);

/// Where forewarn is missing or cannot match the rows, the union merge is still made.
const DRIVER: ExactLines = ExactLines(&[
    "[merge \"forewarn\"]",
    "\tdriver = forewarn merge-driver %O %A %B 2>/dev/null || git merge-file --union %A %O %B",
]);
const ATTRIBUTE: ExactLines = ExactLines(&["/.trailstone/decisions.yml merge=forewarn"]);

/// Each file with its part. The driver comes first: an attribute without it would undo the union.
pub fn parts(checkout: &Checkout) -> [(PathBuf, ExactLines); 2] {
    let git_dir = checkout.repo().common_dir();
    [(git_dir.join("config"), DRIVER), (git_dir.join("info/attributes"), ATTRIBUTE)]
}

impl Part for ExactLines {
    fn add(&self, text: &str) -> Result<String, String> {
        if self.0.iter().all(|ours| text.lines().any(|line| line.trim() == ours.trim())) {
            return Ok(text.to_owned());
        }
        let (mut text, end) = (self.remove(text)?, files::line_end(text.as_bytes()));
        if !text.is_empty() && !text.ends_with('\n') {
            text += end;
        }
        text.extend(self.0.iter().flat_map(|line| [line, end]));
        Ok(text)
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        let is_kept = |line: &&str| self.0.iter().all(|ours| ours.trim() != line.trim());
        Ok(text.split_inclusive('\n').filter(is_kept).collect())
    }
}
