//! The scenarios of `scenarios.yml`, which name no host.

use std::sync::LazyLock;

use serde::Deserialize;

use super::description::{Action, Host, Kind};
use super::replies::Meaning;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub about: String,
    /// Played once for each of the host's actions of this kind, and each file of that action.
    pub each: Option<Kind>,
    /// Narrows `each` to the actions that touch several files, or to the others.
    pub several_files: Option<bool>,
    /// Narrows `each` to the actions that name a word which they write.
    #[serde(default)]
    pub with_text: bool,
    /// Played only on hosts that have a permission prompt, or only on the others.
    pub asks: Option<bool>,
    /// Played only on hosts that mark the end of an answer, or only on the others.
    pub marked: Option<bool>,
    #[serde(default, rename = "in")]
    pub place: Place,
    /// What happened before the session began.
    #[serde(default)]
    pub given: Vec<Change>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    #[default]
    MainCheckout,
    Worktree,
    RepositoryWithoutLedger,
    NoRepository,
}

/// Something that a person does in the main checkout.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Reverse,
    Forbid,
    FixLogin,
    Commit,
    BreakLedger,
    AddThousandDecisions,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Step {
    Person { person: Change },
    Agent(Answer),
}

/// One answer of the model, and what the shim must make of it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    #[serde(rename = "agent")]
    pub kind: Kind,
    /// One call for each, all issued together.
    #[serde(default)]
    pub files: Vec<String>,
    /// The seconds that the model takes to write each call after the first.
    #[serde(default)]
    pub pause: u16,
    /// What an edit writes, in place of the payload's own word, or what a command adds to `changes`.
    pub writes: Option<String>,
    /// The prompt or the shell command.
    pub text: Option<String>,
    /// What the shell command changes.
    #[serde(default)]
    pub changes: Vec<String>,
    #[serde(default)]
    pub by: Actor,
    #[serde(default)]
    pub input: Wire,
    /// Played this often, with `{{n}}` counting up.
    pub times: Option<usize>,
    /// If empty, any reply that the host understands will do.
    #[serde(default)]
    pub expect: Vec<Meaning>,
    #[serde(default)]
    pub hears: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    #[default]
    Agent,
    Subagent,
    AnotherSession,
}

/// What happens to a payload on its way to the shim.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wire {
    #[default]
    Intact,
    Empty,
    Garbage,
    Truncated,
    NotAnObject,
    ByteOrderMarks,
    LeftOpen,
    FiftyMegabytes,
}

/// The action and the file that one playing of an `each` scenario is about.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub action: &'a Action,
    pub file: Option<&'a str>,
}

impl Variant<'_> {
    pub fn name(&self) -> String {
        let payload = self.action.send.last().map_or("", String::as_str);
        match self.file.filter(|_| self.action.files.len() > 1) {
            Some(file) => format!("{payload} ({file})"),
            None => payload.to_owned(),
        }
    }
}

impl Scenario {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
            serde_yaml::from_str(include_str!("../scenarios.yml")).expect("scenarios.yml is valid")
        });
        &ALL
    }

    pub fn variants<'a>(&self, host: &'a Host) -> Vec<Option<Variant<'a>>> {
        let Some(kind) = self.each else { return vec![None] };
        let of_action = |action: &'a Action| {
            let files = action.files.iter().map(|file| Some(file.as_str()));
            let files = files.chain(action.files.is_empty().then_some(None));
            files.map(move |file| Some(Variant { action, file }))
        };
        let fits = |action: &&Action| {
            self.several_files.is_none_or(|several| several == (action.files.len() > 1))
                && (!self.with_text || action.writes.is_some())
        };
        host.actions(kind).iter().filter(fits).flat_map(of_action).collect()
    }

    /// Why this scenario cannot happen on the host, if it cannot.
    pub fn lacking_in(&self, host: &Host) -> Option<String> {
        let asks = host.replies.iter().any(|shape| shape.means == Meaning::Ask);
        if self.asks.is_some_and(|wanted| wanted != asks) {
            return Some(format!(
                "the host has {} permission prompt",
                if asks { "a" } else { "no" }
            ));
        }
        match self.marked {
            Some(true) if !host.marks_answers() => {
                return Some("the host does not mark the end of an answer".into());
            }
            Some(false) if host.marks_answers() => {
                return Some("the host marks the end of an answer".into());
            }
            _ if self.several_files == Some(true) && self.variants(host).is_empty() => {
                return Some("the host has no `edit` of several files".into());
            }
            _ => {}
        }
        self.steps.iter().find_map(|step| match step {
            Step::Agent(answer) => answer.lacking_in(host),
            Step::Person { .. } => None,
        })
    }
}

impl Answer {
    fn lacking_in(&self, host: &Host) -> Option<String> {
        let kind = self.kind;
        let Some(action) = host.actions(kind).first() else {
            return Some(format!("the host has no `{kind}` action"));
        };
        if self.by == Actor::Subagent && host.subagent.is_none() {
            return Some("the host does not mark a subagent's calls".into());
        }
        if self.text.is_some() && host.fields.text.is_empty() {
            return Some("the host has no `fields.text`".into());
        }
        match self.expect[..] {
            [only @ (Meaning::Inform | Meaning::Continue)] if !host.has_channel(action, only) => {
                Some(format!("the host has no way to {only} at `{kind}`"))
            }
            _ => None,
        }
    }
}
