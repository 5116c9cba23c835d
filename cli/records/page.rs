//! One part of a long list. Agent hosts refuse or set aside a tool's result that is too long.

use schemars::JsonSchema;
use serde::Serialize;

use crate::ui::{Lines, NOTABLE};

#[derive(clap::Args)]
pub struct Paging {
    /// List at most N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Leave out the first N
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip: usize,
}

/// Which part of the whole answer is listed.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Page {
    /// How many come before those listed.
    skipped: usize,
    listed: usize,
    /// How many there are in all.
    pub total: usize,
}

impl Paging {
    pub fn is_asked_for(&self) -> bool {
        self.limit.is_some() || self.skip > 0
    }

    pub fn of(&self, total: usize) -> Page {
        let skipped = self.skip.min(total);
        Page { skipped, listed: (total - skipped).min(self.limit.unwrap_or(total)), total }
    }
}

impl Page {
    /// Keeps this page's part of `rows`, which start at `first` in the whole answer.
    pub fn cut<T>(self, rows: &mut Vec<T>, first: usize) {
        rows.truncate((self.skipped + self.listed).saturating_sub(first));
        rows.drain(..self.skipped.saturating_sub(first).min(rows.len()));
    }

    /// Says what is left out, if anything is.
    pub fn render(self, out: &mut Lines) {
        let Self { skipped, listed, total } = self;
        if skipped + listed < total {
            let next = skipped + listed;
            out.styled(NOTABLE, format!("Listed: {listed} of {total}. For the next, skip {next}."));
        } else if listed < total {
            out.styled(NOTABLE, format!("Listed: the last {listed} of {total}."));
        }
    }
}
