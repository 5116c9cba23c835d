//! Reading history on several cores.

use std::num::NonZero;

use super::Repo;
use crate::Result;

/// Each thread keeps its own cache of unpacked objects, so more would cost memory.
const MAX_THREADS: usize = 3;

impl Repo {
    /// Gives each of `items` with what `read` makes of it. A thread takes a run of neighbours, since
    /// git stores those as deltas of each other, and ends its run at the first error. It starts with
    /// cold caches, which fewer items than `per_thread` do not repay.
    pub fn read_each<I: Copy + Send + Sync, T: Send>(
        &self,
        items: &[I],
        per_thread: usize,
        read: impl Fn(&Self, I) -> Result<T> + Sync,
    ) -> Vec<(I, Result<T>)> {
        let read_run = |repo: &Self, run: &[I]| {
            let mut outcomes: Vec<(I, Result<T>)> = Vec::new();
            for &item in run {
                outcomes.push((item, read(repo, item)));
                if let Some((_, Err(_))) = outcomes.last() {
                    break;
                }
            }
            outcomes
        };
        let wanted = (items.len() / per_thread).min(MAX_THREADS);
        if wanted < 2 {
            return read_run(self, items);
        }
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(wanted);
        let (own, others) = items.split_at(items.len() / threads);
        std::thread::scope(|scope| {
            let spawn = |run| {
                let (repo, read_run) = (self.for_another_thread(), &read_run);
                scope.spawn(move || read_run(&repo, run))
            };
            let others: Vec<_> = others.chunks(own.len() + 1).map(spawn).collect();
            let mut outcomes = read_run(self, own);
            for other in others {
                outcomes
                    .extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            outcomes
        })
    }
}
