//! Questions on a terminal. Each answer is written before the next one is asked.

use std::io::IsTerminal;

use console::{Key, Term};
use forewarn_core::ops::{self, Approval, Check};
use forewarn_core::staleness::{Flag, Selection};
use forewarn_core::text::{self, counted};
use forewarn_core::{
    Checkout, Decision, DecisionId, Error, Location, RepoPath, Scope, Source, Status, format,
    ledger,
};

use super::written::Written;
use super::{editor, excerpt};
use crate::failure::Failure;
use crate::records;
use crate::ui::{BOLD, DIM, GOOD, Lines, Ui};

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Holds,
    Wrong,
    Ratify,
    Reject,
    Edit,
    Skip,
    Quit,
}

impl Answer {
    fn key_and_label(self) -> (char, &'static str) {
        match self {
            Self::Holds => ('h', "still [h]olds"),
            Self::Wrong => ('w', "[w]rong flag"),
            Self::Ratify => ('r', "[r]atify"),
            Self::Reject => ('x', "[x] reject"),
            Self::Edit => ('e', "[e]dit"),
            Self::Skip => ('s', "[s]kip"),
            Self::Quit => ('q', "[q]uit"),
        }
    }
}

/// What the answers that write a row are called afterwards.
const RECORDED: [(Answer, &str); 4] = [
    (Answer::Holds, "still holds"),
    (Answer::Wrong, "wrong"),
    (Answer::Ratify, "ratified"),
    (Answer::Reject, "rejected"),
];

/// One sitting.
pub struct Walk {
    ui: Ui,
    terminal: Term,
    answers: Vec<Answer>,
    flags: usize,
}

impl Walk {
    pub fn start(ui: Ui) -> Result<Self, Failure> {
        let terminal = Term::stdout();
        if ui.json || !terminal.is_term() || !std::io::stdin().is_terminal() {
            return Err(Failure::new("`review` asks questions, so it needs a terminal and has no JSON").with_hint(
                "in a script, use `forewarn stale` and `forewarn validate`, or `proposed` and `ratify`",
            ));
        }
        Ok(Self { ui, terminal, answers: Vec::new(), flags: 0 })
    }

    /// Asks about each proposed decision and goal that this checkout holds.
    pub fn proposals(&mut self, checkout: &Checkout) -> Result<(), Failure> {
        let decision_set = checkout.decision_set()?;
        let decisions =
            decision_set.with_status(Status::Proposed).filter(|one| one.origin.is_none());
        let goals = decision_set
            .goals
            .iter()
            .filter(|one| one.status == Status::Proposed && one.source.is_ledger());
        let ids: Vec<_> = decisions
            .map(|one| (one.source, &one.id))
            .chain(goals.map(|goal| (goal.source, &goal.id)))
            .collect();
        if !ids.is_empty() && checkout.environment().is_agent() {
            self.ui.warn("this is an agent's shell, so the proposals are left for a person");
            return Ok(());
        }
        for (index, (source, id)) in ids.iter().enumerate() {
            if !self.has_quit() {
                self.proposal(
                    &checkout.reopen()?,
                    *source,
                    id,
                    &format!("Proposal {}/{}", index + 1, ids.len()),
                )?;
            }
        }
        Ok(())
    }

    fn proposal(
        &mut self,
        checkout: &Checkout,
        source: Source,
        id: &DecisionId,
        heading: &str,
    ) -> Result<(), Failure> {
        let decision_set = checkout.decision_set()?;
        let decision = decision_set.get(source, id);
        let goal = decision_set.goals.iter().find(|goal| goal.id == *id);
        let mut out = Lines::default();
        out.blank();
        out.styled(BOLD, heading);
        goal.inspect(|goal| records::render_goal(&mut out, goal));
        if let Some(decision) = decision {
            render_proposal(&mut out, checkout, decision)?;
        }
        self.ui.print(&out)?;

        let answer = self.ask([Answer::Ratify, Answer::Reject])?;
        let give = |answer| {
            ops::answer(checkout, source, id, answer, Approval::OfTheCaller).map_err(Failure::from)
        };
        let done = match answer {
            Answer::Ratify => give(format::Answer::Ratify),
            Answer::Reject => give(format::Answer::Reject),
            Answer::Edit => {
                self.report(edit_record(
                    checkout,
                    source,
                    decision.and_then(|one| one.location.as_ref()),
                ));
                return self.proposal(&checkout.reopen()?, source, id, heading);
            }
            _ => Ok(()),
        };
        let answer = if self.report(done).is_some() { answer } else { Answer::Skip };
        self.answers.push(answer);
        Ok(())
    }

    /// Asks about each flag `within` these paths, one reversal after another.
    pub fn flags(&mut self, checkout: &Checkout, within: Vec<RepoPath>) -> Result<(), Failure> {
        if self.has_quit() {
            return Ok(());
        }
        let selection = Selection { within, ..Selection::default() };
        let mut flags =
            self.ui.while_busy("Reading the history", || checkout.stale(&selection))?.flags;
        flags.sort_by(|one, other| one.now.id.cmp(&other.now.id));
        self.flags = flags.len();
        let written =
            self.ui.while_busy("Reading the history", || Written::of_all(checkout, &flags))?;
        for (index, (flag, written)) in flags.iter().zip(&written).enumerate() {
            if !self.has_quit() {
                let answer = self.flag(checkout, flag, written, index + 1)?;
                self.answers.push(answer);
            }
        }
        Ok(())
    }

    fn flag(
        &self,
        checkout: &Checkout,
        flag: &Flag,
        written: &Written,
        number: usize,
    ) -> Result<Answer, Failure> {
        let Some(now) = checkout.decision_set()?.get(flag.now.source, &flag.now.id) else {
            return Ok(Answer::Skip);
        };

        let mut out = Lines::default();
        out.blank();
        out.styled(BOLD, format!("Flag {number}/{}  {}", self.flags, flag.path));
        render_flag(&mut out, checkout, flag, now, written);
        self.ui.print(&out)?;
        loop {
            let answer = self.ask([Answer::Holds, Answer::Wrong])?;
            if matches!(answer, Answer::Holds | Answer::Wrong) {
                let scope = Scope::new([Scope::entry_for(flag.path.as_str())]);
                ops::validate(
                    checkout,
                    &[now],
                    &Check { scope, wrong: answer == Answer::Wrong, ..Check::default() },
                )?;
            }
            if answer != Answer::Edit {
                return Ok(answer);
            }
            let edit = || {
                editor::edit(checkout, &checkout.file(&flag.path)?, *written.first_lines().start())
            };
            if self.report(edit()) == Some(true) {
                // A private id has no place in a commit.
                let trailer = match flag.now.source {
                    Source::Private => String::new(),
                    _ => format!(" with the trailer `Honors: {}`", flag.now.id),
                };
                self.say(&format!("You changed it. Skip it, and commit the fix{trailer}."))?;
            }
        }
    }

    /// Says what was written and what is left.
    pub fn finish(&self) -> Result<(), Failure> {
        let count = |answer| self.answers.iter().filter(|given| **given == answer).count();
        let recorded = RECORDED.iter().filter(|(answer, _)| count(*answer) > 0);
        let recorded: Vec<_> =
            recorded.map(|(answer, name)| format!("{} {name}", count(*answer))).collect();
        let left = self.flags - count(Answer::Holds) - count(Answer::Wrong);
        let mut out = Lines::default();
        if self.answers.is_empty() {
            out.styled(GOOD, "Nothing waits for a review.");
        } else if recorded.is_empty() {
            out.line("Nothing was recorded.");
        } else {
            out.blank();
            out.styled(
                GOOD,
                format!("Recorded: {}. Commit the records to share that.", recorded.join(", ")),
            );
        }
        if left > 0 {
            out.line(format!("{} left.", counted(left, "flag")));
        }
        self.ui.print(&out)
    }

    fn has_quit(&self) -> bool {
        self.answers.last() == Some(&Answer::Quit)
    }

    fn ask(&self, verdicts: [Answer; 2]) -> Result<Answer, Failure> {
        let choices = [&verdicts[..], &[Answer::Edit, Answer::Skip, Answer::Quit]].concat();
        let labels: Vec<_> = choices.iter().map(|choice| choice.key_and_label().1).collect();
        self.ui.print_document(&format!("{} ", labels.join("  ")))?;
        loop {
            let key = match self
                .terminal
                .read_key_raw()
                .map_err(Error::io("read", "the terminal".as_ref()))?
            {
                Key::CtrlC | Key::Char('\x04') => 'q',
                Key::Char(key) => key.to_ascii_lowercase(),
                _ => continue,
            };
            if let Some(answer) = choices.iter().find(|choice| choice.key_and_label().0 == key) {
                return self.say(&key.to_string()).map(|()| *answer);
            }
        }
    }

    fn say(&self, text: &str) -> Result<(), Failure> {
        let mut out = Lines::default();
        out.line(text);
        self.ui.print(&out)
    }

    /// Shows a failure that need not end the sitting.
    fn report<T>(&self, result: Result<T, Failure>) -> Option<T> {
        result.inspect_err(|failure| self.ui.fail(failure)).ok()
    }
}

fn edit_record(
    checkout: &Checkout,
    source: Source,
    place: Option<&Location>,
) -> Result<bool, Failure> {
    let file = match source {
        // The engine names the file itself, which may lie outside the work tree.
        Source::Private => {
            place.map_or(checkout.private_ledger()?, |at| checkout.root().join(&at.file))
        }
        _ => checkout.file(&RepoPath::new(place.map_or(ledger::PATH, |at| at.file.as_str())))?,
    };
    editor::edit(checkout, &file, place.and_then(|at| at.line).unwrap_or(1))
}

fn render_proposal(
    out: &mut Lines,
    checkout: &Checkout,
    decision: &Decision,
) -> Result<(), Failure> {
    records::render_decision(out, decision);
    for old in checkout.decision_set()?.replaced_by(decision) {
        out.line(format!("  would replace: {}", records::summary(old)));
    }
    let covered = ops::coverage(checkout, &decision.scope)?.files.len();
    out.line(format!("  covers {}", counted(covered, "file")));
    Ok(())
}

fn render_flag(
    out: &mut Lines,
    checkout: &Checkout,
    flag: &Flag,
    now: &Decision,
    written: &Written,
) {
    if flag.was != flag.now {
        records::render_cited(out, "  was: ", &flag.was);
    }
    records::render_cited(out, "  now: ", &flag.now);
    now.why.as_ref().inspect(|why| out.line(format!("  why: {why}")));
    if let Some(commit) = &written.commit {
        let byline =
            records::byline(Some(commit.authored), Some(&commit.author)).unwrap_or_default();
        out.styled(
            DIM,
            format!("  last change: {} {} ({byline})", commit.id.short(), commit.subject),
        );
    }
    if let Some(bytes) =
        checkout.tip().and_then(|tip| checkout.repo().read(tip, &flag.path).ok()?)
    {
        excerpt::render(out, &text::decode(&bytes), written);
    }
}
