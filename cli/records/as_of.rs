//! Looking at the past.

use forewarn_core::git::ObjectId;
use forewarn_core::{Checkout, Error, View};
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args, Default)]
pub struct AsOf {
    /// Answer from a past commit: a revision, or a date such as 2026-09-01 (the end of that day)
    #[arg(long, value_name = "REV|DATE")]
    pub as_of: Option<String>,
}

impl AsOf {
    /// The checkout at that commit, or through `view` if none was asked for.
    pub fn checkout(&self, context: &Context, view: View) -> Result<Checkout, Failure> {
        let checkout = context.checkout_viewed(view)?;
        let Some(typed) = &self.as_of else { return Ok(checkout) };
        let commit = match (checkout.repo().resolve(typed), moment(typed)) {
            (Ok(commit), _) => commit,
            (Err(_), Some(moment)) => last_commit_by(&checkout, moment)?.ok_or_else(|| {
                Failure::new(format!("this branch has no commit as old as {typed}"))
                    .with_hint("give a later date")
            })?,
            (Err(error @ Error::UnknownRevision(_)), None) => {
                let hint = "give a commit, branch or tag, or a date such as 2026-09-01";
                return Err(Failure::new(error).with_hint(hint));
            }
            (Err(error), None) => return Err(error.into()),
        };
        Ok(checkout.viewed(View::as_of(commit))?)
    }
}

/// Without a zone, the time is the user's own.
fn moment(typed: &str) -> Option<Timestamp> {
    let local = || {
        let time: civil::DateTime = typed.parse().ok()?;
        let time = if typed.contains(':') { time } else { time.end_of_day() };
        TimeZone::system().to_timestamp(time).ok()
    };
    typed.parse().ok().or_else(local)
}

/// Follows first parents only: a side branch's commits were not here until they were merged.
fn last_commit_by(checkout: &Checkout, moment: Timestamp) -> Result<Option<ObjectId>, Error> {
    let repo = checkout.repo();
    let mut next = checkout.tip();
    while let Some(id) = next {
        let commit = match repo.commit(id) {
            Err(_) if repo.is_shallow() => break,
            commit => commit?,
        };
        if commit.committed <= moment {
            return Ok(Some(id));
        }
        next = commit.parents.first().copied();
    }
    if repo.is_shallow() { Err(Error::Shallow) } else { Ok(None) }
}
