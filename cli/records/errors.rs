//! The next step after each refusal to record.

use forewarn_core::ops::RecordError;
use forewarn_core::text::shell_word;
use forewarn_core::{Source, Status};

use super::reference;
use crate::failure::Failure;

impl From<RecordError> for Failure {
    fn from(error: RecordError) -> Self {
        let failure = Self::new(&error);
        let named = |id| reference(Source::Ledger, id);
        let hint = match error {
            RecordError::Engine(error) => return error.into(),
            RecordError::Refused(refusal) => refusal.next_step,
            RecordError::EmptyText => "say it in quotes, such as \"Use X, not Y\"".into(),
            RecordError::BadScope { .. } => "give files, folders or shorter globs".into(),
            RecordError::AlreadySuperseded { ref by, .. } => {
                format!("name {} instead", named(by))
            }
            RecordError::NotInForce { ref id, status: Status::Proposed } => format!(
                "a proposal binds nobody: run `forewarn reject {}`, then record what you want instead",
                named(id)
            ),
            RecordError::BadPattern(_) => {
                "correct it; `forewarn help decide` describes each kind".into()
            }
            RecordError::NotInForce { .. } => "record a new one with `forewarn decide`".into(),
            RecordError::NothingChanged(_) => "give a new text, or a new scope with --scope".into(),
            RecordError::NotInLedger { kept_in, .. } => where_to_change(kept_in).into(),
            RecordError::HasScope(ref id) => {
                format!("change it there; `forewarn show {}` names the place", named(id))
            }
            RecordError::NotProposed(_) => "`forewarn proposed` lists those that do".into(),
            RecordError::Elsewhere { .. } => "merge that branch first, or run this there".into(),
            RecordError::NeedsFiles => {
                "name each file that you have checked; for a folder, a glob or \
                 all of them, ask your user, and if they agree add --user-approved"
                    .into()
            }
            RecordError::FirstWording(_) => "go back to it with `forewarn amend`".into(),
            RecordError::NeedsApproval(_) => {
                "ask your user; if they agree, run it again with --user-approved".into()
            }
            RecordError::NoRowFiles => {
                "run `forewarn init --row-files`, once every teammate has upgraded".into()
            }
            RecordError::Layout(_) => {
                "edit it by hand, or lay it out as one `key: value` a line, with no aliases".into()
            }
            RecordError::NotInRows(_) => {
                "run `forewarn repair`, which lays it out as rows that git can merge".into()
            }
            RecordError::NotUtf8(_) => "save it as UTF-8".into(),
            RecordError::PrivateTracked(file) => {
                format!("run `git rm --cached {}` and commit that", shell_word(&file))
            }
        };
        failure.with_hint(hint)
    }
}

fn where_to_change(source: Source) -> &'static str {
    match source {
        Source::Format(format) => format.how_to_change(),
        Source::Trailers => "change it with a commit; see `forewarn trail --help`",
        Source::Ledger | Source::Private => "see `forewarn --help`",
    }
}
