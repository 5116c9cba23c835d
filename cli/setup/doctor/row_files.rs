//! Whether pull requests will conflict in the ledger.

use forewarn_core::{Checkout, Source, ledger, text};

use super::Notes;
use crate::failure::Failure;

/// Past this many, a hook spends more time on looking at them than on all else.
const WORTH_FOLDING: usize = 500;

pub fn check(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let (repo, decision_set) = (checkout.repo(), checkout.readable_decision_set()?);
    let Some(default) =
        checkout.default_branch().filter(|_| decision_set.sources.contains(&Source::Ledger))
    else {
        return Ok(());
    };
    if checkout.settings().row_files {
        let count = repo.tracked_within([ledger::ROW_FOLDER])?.len();
        if count > WORTH_FOLDING {
            notes.warn(
                format!("{count} row files slow each hook down"),
                "run `forewarn fold` on the default branch",
            );
        }
        return Ok(());
    }
    let branches =
        repo.run(["for-each-ref", "--format=%(refname)", "refs/heads/", "refs/remotes/"])?;
    let is_other =
        |name: &str| !name.ends_with(&format!("/{}", default.name)) && !name.ends_with("/HEAD");
    // A forge deletes a merged branch, but names the request in the commit.
    let merged_request =
        ["log", "-1", "--format=%h", "-E", "--grep=[(]#[0-9]+[)]|pull request|merge request"];
    if text::decode(&branches).lines().any(is_other)
        || checkout.tip().is_some() && !repo.run(merged_request)?.is_empty()
    {
        notes.warn(
            "any two pull requests that add a row will conflict, since forges ignore `merge=union`",
            "once every teammate has upgraded, run `forewarn init --row-files`, which sets `row_files` and puts such rows in .trailstone/decisions.d/",
        );
    }
    Ok(())
}
