//! Drift ledgers: one Markdown file of accepted decisions per agent session.

use std::borrow::Cow;

use forewarn_core::advice::{Advice, Occasion};
use forewarn_core::format::{Answer, Format, Instructions, Refusal, Search, SourceFile, Tree};
use forewarn_core::text::shell_word;
use forewarn_core::{
    Checkout, Decision, DecisionId, Location, Problem, Records, RepoPath, Result, Source,
};
use xxhash_rust::xxh3::xxh3_128;

use super::{Record, RecordId, Session, Sheet, possible_paths};
use crate::markdown::first_moment;

/// Where the sessions' files are, from the top of the work tree.
pub const FOLDER: &str = ".agents/decision-ledger/sessions";
const MAX_NAME_BYTES: usize = 128;

/// What a session is called in file names, in ids and in [`Decision::session`]: its own id, or a
/// hash of it if that would not be safe as a file name.
pub fn session_name(id: &str) -> Cow<'_, str> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&id.len()) && !id.starts_with('.') {
        return Cow::Borrowed(id);
    }
    Cow::Owned(format!("{:032x}", xxh3_128(id.as_bytes())))
}

/// The session that a file belongs to.
pub(crate) fn session_of(path: &RepoPath) -> Option<&str> {
    let (name, extension) = path.name().rsplit_once('.')?;
    (extension == "md" && path.parent().as_str() == FOLDER).then_some(name)
}

/// The file of each session.
pub(crate) fn files(tree: &dyn Tree) -> Result<Vec<RepoPath>> {
    let mut files = tree.list(&RepoPath::new(FOLDER))?;
    files.retain(|path| session_of(path).is_some());
    Ok(files)
}

impl Record {
    fn into_decision(self, session: &str, path: &RepoPath) -> Decision {
        let id = |id: RecordId| id.in_session(session);
        // From its promotion on, the shared ledger's row governs the files.
        let scope = self.promoted_as().is_none().then(|| possible_paths(&self.scope));
        let mut details = self.notes;
        let at = details.remove("at").and_then(|at| first_moment(&at));
        let why = details.remove("assumption").map(|text| format!("no longer holds: {text}"));
        details.insert("subject".to_owned(), self.scope);
        details.insert("acceptance".to_owned(), self.acceptance);
        Decision {
            why,
            scope: scope.unwrap_or_default(),
            status: self.status,
            supersedes: self.supersedes.into_iter().map(id).map(DecisionId::new).collect(),
            at,
            location: Some(Location { file: path.to_string(), line: Some(self.line) }),
            session: Some(session.to_owned()),
            details,
            ..Decision::new(SOURCE, id(self.id), self.approach)
        }
    }
}

/// The source of its records.
pub const SOURCE: Source = Source::Format(&Drift);

/// The format.
pub struct Drift;

impl Format for Drift {
    fn name(&self) -> &'static str {
        "drift"
    }

    fn description(&self) -> &'static str {
        "A session's drift ledger."
    }

    fn instructions(&self) -> Option<Instructions> {
        Some(Instructions {
            recording: include_str!("instructions.md"),
            otherwise: "\
Hooks keep track of what your user accepts in this session. If a new instruction would change any
of that, do not act on it: run `forewarn drift classify`, and do as it says.",
            in_brief: "as a proposal, with `forewarn drift propose --session=ID SCOPE APPROACH`.",
            replaces_the_ledger: false,
        })
    }

    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>> {
        files(search.tree)
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let mut records = Records::default();
        for SourceFile { path, bytes } in files {
            let Some(session) = session_of(path) else { continue };
            let sheet = Sheet::from_bytes(bytes, path);
            let decisions = sheet.records.into_iter().map(|one| one.into_decision(session, path));
            records.decisions.extend(decisions);
            records.problems.extend(sheet.problems);
        }
        records
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn has_prose_scopes(&self) -> bool {
        true
    }

    fn has_exact_dates(&self) -> bool {
        true
    }

    fn session_name<'a>(&self, id: &'a str) -> Cow<'a, str> {
        session_name(id)
    }

    fn how_to_change(&self) -> &'static str {
        "see `forewarn drift --help`"
    }

    fn is_per_session(&self) -> bool {
        true
    }

    fn settle(
        &self,
        checkout: &Checkout,
        proposal: &Decision,
        answer: Answer,
    ) -> Result<(), Refusal> {
        let (name, id) = proposal.id.as_str().rsplit_once('/').unwrap_or_default();
        let next_step = format!("see `forewarn drift list --session={}`", shell_word(name));
        let refusal = |cause: String| Refusal { cause, next_step: next_step.clone() };
        let (session, id) = (Session::of_file(checkout, name), id.parse().map_err(refusal)?);
        let change = if answer == Answer::Ratify { session.accept(id) } else { session.reject(id) };
        match change.map_err(|error| refusal(error.to_string()))?.gates.first() {
            None => Ok(()),
            Some(gate) => Err(refusal(format!(
                "{id} would take the place of {}, so it now waits at a gate: replace, branch or refine?",
                gate.record
            ))),
        }
    }

    fn check(&self, checkout: &Checkout) -> Result<Vec<Problem>> {
        let found = Session::all(checkout)?.iter().map(Session::check).collect::<Result<Vec<_>>>();
        Ok(found?.concat())
    }

    fn advise(&self, checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
        super::advice::advise(checkout, occasion)
    }
}
