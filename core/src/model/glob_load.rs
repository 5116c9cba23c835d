//! The limit on what many globs take together.

use super::Scope;
use crate::{Error, Result};

/// Each name of a glob may take a compiled matcher.
const MAX_GLOB_NAMES: usize = 50_000;
const MAX_GLOB_BYTES: usize = 1 << 20;

/// What some globs have taken so far.
#[derive(Default)]
pub(crate) struct GlobLoad {
    names: usize,
    bytes: usize,
}

impl GlobLoad {
    pub fn add(&mut self, scope: &Scope) -> Result<()> {
        for (names, bytes) in scope.glob_sizes() {
            self.names += names;
            self.bytes += bytes;
            if self.is_past_the_limit() {
                return Err(Error::Limit {
                    what: "the size of all globs together, with their braces written out,".into(),
                    limit: format!("{MAX_GLOB_NAMES} names or {} MiB", MAX_GLOB_BYTES >> 20),
                });
            }
        }
        Ok(())
    }

    pub fn is_past_the_limit(&self) -> bool {
        self.names > MAX_GLOB_NAMES || self.bytes > MAX_GLOB_BYTES
    }
}
