//! What is said beside an answer.

use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, Problem, ProblemKind, ledger, ops, trailers};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::{Lines, Render, Ui, worded};

/// More would bury the answer.
const MAX_PROBLEMS: usize = 5;
/// A date without a zone can be this far ahead and still be today.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);

/// An answer and its warnings.
#[derive(Serialize, JsonSchema)]
pub struct Warned<T> {
    #[serde(flatten)]
    pub answer: T,
    pub warnings: Vec<String>,
}

impl<T: Render> Warned<T> {
    /// Adds the problems of the checkout's records to `warnings`.
    pub fn new(checkout: &Checkout, answer: T, warnings: Vec<String>) -> Result<Self, Failure> {
        Ok(Self { answer, warnings: [problems(checkout)?, warnings].concat() })
    }

    /// As [`new`](Self::new), for a command that may have written a row.
    pub fn after_writing(
        checkout: &Checkout,
        answer: T,
        mut warnings: Vec<String>,
    ) -> Result<Self, Failure> {
        if checkout.is_off_default_branch() {
            warnings.extend(untracked_rows(checkout));
        }
        Self::new(checkout, answer, warnings)
    }

    /// Prints the answer, and the warnings to stderr.
    pub fn show(&self, ui: Ui) -> Result<Outcome, Failure> {
        ui.show(self)?;
        self.warnings.iter().for_each(|warning| ui.warn(warning));
        Ok(Outcome::Done)
    }
}

impl<T: Render> Render for Warned<T> {
    fn render(&self, out: &mut Lines) {
        self.answer.render(out);
    }
}

/// Prints what is wrong with the records to stderr. Fails if a ledger cannot be read.
pub fn warn_of_problems(checkout: &Checkout, ui: Ui) -> Result<(), Failure> {
    problems(checkout)?.iter().for_each(|warning| ui.warn(warning));
    Ok(())
}

/// Says which rows no commit would take along: those of a new ledger, and of a row file that was
/// written by hand or that git could not stage.
pub fn untracked_rows(checkout: &Checkout) -> Option<String> {
    let files = ops::untracked_rows(checkout).ok()?;
    // Not their whole folder, which may hold private rows.
    let mut places = vec![ledger::PATH, ledger::ROW_FOLDER];
    places.retain(|place| files.iter().any(|file| file.is_within(place)));
    (!places.is_empty()).then(|| format!(
"git does not track {} of the ledger, which `git commit -a` leaves out; run `git add :/{}`",
counted(files.len(), "file"),
places.join(" :/")
))
}

fn problems(checkout: &Checkout) -> Result<Vec<String>, Failure> {
    let decision_set = checkout.decision_set()?;
    let more = [checkout.removed_reversals()?, future_dated(checkout)?].concat();
    // What nobody can correct would be repeated by every command, for good.
    let mendable =
        decision_set.problems.iter().chain(&more).filter(|one| !trailers::is_permanent(one));
    let mut all: Vec<String> = mendable.map(worded).collect();
    if all.len() > MAX_PROBLEMS + 1 {
        let rest = all.split_off(MAX_PROBLEMS).len();
        all.push(format!("{rest} more problems; `forewarn sources` lists them"));
    }
    Ok(all)
}

/// The problems that depend on the history, the files or the clock, so that no decision set holds them.
pub fn problems_beyond_the_decision_set(checkout: &Checkout) -> Result<Vec<Problem>, Failure> {
    Ok([ops::damaged_rows(checkout)?, ops::broken_patterns(checkout)?, future_dated(checkout)?]
        .concat())
}

/// The reversals that no commit can clear yet.
fn future_dated(checkout: &Checkout) -> Result<Vec<Problem>, Failure> {
    let now = checkout.environment().now();
    let problem = |one: &Decision| {
        let at = one.at.filter(|at| at.duration_since(now) > CLOCK_SLACK)?;
        let message =
            format!("{} is dated in the future ({at}), so no commit can clear its flags", one.id);
        let problem = Problem::new(one.source, ProblemKind::Malformed, message);
        let (location, origin) = (one.location.clone(), one.origin.clone());
        Some(Problem { location, origin, ..problem }.fix("correct the date"))
    };
    let decisions = checkout.readable_decision_set()?.decisions.iter();
    Ok(decisions.filter(|one| !one.supersedes.is_empty()).filter_map(problem).collect())
}
