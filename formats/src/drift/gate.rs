//! The two questions that stand between a new instruction and an accepted record.

use forewarn_core::text::shell_word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{RecordId, quoted};

/// How a new statement relates to an active record. The agent judges this, by meaning.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// It says what is already recorded.
    Same,
    /// It adds detail, or corrects the agent's mistake.
    Refinement,
    /// It concerns another scope, or is a parallel option.
    Branch,
    /// It asks for this in place of that.
    Supersession,
    /// It cannot be true together with the record.
    Conflict,
    /// It cannot be placed.
    Unclear,
}

impl Class {
    /// The six classes.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it means, and what follows.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Same => "says what is recorded; carry on",
            Self::Refinement => "adds detail or corrects your mistake; the record is edited",
            Self::Branch => "another scope or a parallel option; a record is added (give --scope)",
            Self::Supersession => "asks for this in place of that; stop and ask the user",
            Self::Conflict => "cannot hold together with the record; stop and ask the user",
            Self::Unclear => "cannot be placed; ask exactly one question",
        }
    }
}

/// What makes a replacement worth a close review.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Stake {
    Architecture,
    PublicBehaviour,
    DataShape,
    Security,
    Cost,
    Irreversible,
    Deadlines,
}

impl Stake {
    /// Every category.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What has been settled at gate 2.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// The material categories that the change touches.
    pub touches: Vec<Stake>,
    /// Whether the user was questioned closely and confirmed.
    pub confirmed: bool,
    /// The assumption that no longer holds.
    pub assumption: Option<String>,
    /// What changes.
    pub changes: Option<String>,
    /// What has to stay.
    pub stays: Option<String>,
}

impl Review {
    /// The three answers that were given, by the name of their cell.
    pub(super) fn answers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [("assumption", &self.assumption), ("changes", &self.changes), ("stays", &self.stays)]
            .into_iter()
            .filter_map(|(name, answer)| Some((name, answer.as_deref()?.trim())))
            .filter(|(_, answer)| !answer.is_empty())
    }

    pub(super) fn is_complete(&self) -> bool {
        if self.touches.is_empty() { self.answers().count() == 3 } else { self.confirmed }
    }
}

/// Which gate a change waits at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Gate 1: replace, branch or refine?
    Intent,
    /// Gate 2: the user chose to replace, and the change is under review.
    Review,
}

/// A change that waits for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// Which gate it waits at.
    pub stage: Stage,
    /// Supersession or conflict.
    pub class: Class,
    /// The active record.
    pub record: RecordId,
    /// That record's scope.
    pub scope: String,
    /// That record's approach.
    pub old: String,
    /// The new instruction.
    pub new: String,
    /// What a replacement would affect, if the agent said.
    pub impact: Option<String>,
    /// The proposal that holds the new instruction, if one does.
    pub proposal: Option<RecordId>,
    /// The material categories named so far. Once named, they call for a confirmed review.
    pub touches: Vec<Stake>,
    /// When it was opened.
    #[schemars(with = "String")]
    pub opened: jiff::Timestamp,
}

impl Gate {
    /// The question for the user, and the command for each answer.
    pub fn lines(&self, session: &str) -> Vec<String> {
        let id = self.record;
        // A cloned repository chooses the names of its sessions' files.
        let session = shell_word(session);
        let command = |verb: &str| format!("forewarn drift {verb} {id} --session={session}");
        let impact = self.impact.as_deref().map_or_else(
            || format!("the work, plans and tests on {} rest on {id}", quoted(&self.scope)),
            quoted,
        );
        let mut lines = vec![
            format!("Decision ledger: loaded (session {session})"),
            format!("Class: {}", self.class.name()),
            format!("  old: {} ({id}, {})", quoted(&self.old), quoted(&self.scope)),
            format!("  new: {}", quoted(&self.new)),
            format!("  impact: {impact}"),
        ];
        let replace = command("replace");
        match self.stage {
            Stage::Intent => lines.extend([
                "Work is paused at gate 1. Show this to the user, and wait for one answer:".into(),
                format!("  replace: the new takes the place of the old -> {replace}"),
                format!("  branch: both hold, in scopes of their own -> {} NEW_SCOPE", command("branch")),
                format!("  refine: {id} is reworded -> {} WORDING", command("refine")),
            ]),
            Stage::Review if self.touches.is_empty() => lines.extend([
                "Work is paused at gate 2. Does the replacement touch any of these?".into(),
                format!("  {}", names(Stake::ALL)),
                "If so, question the user closely about it and wait for confirmation. Then:".into(),
                format!("  {replace} --touches CATEGORY --confirmed"),
                "If not, settle which assumption no longer holds, what changes and what has to stay. Then:".into(),
                format!("  {replace} --assumption TEXT --changes TEXT --stays TEXT"),
            ]),
            Stage::Review => lines.extend([
                format!("Work is paused at gate 2: the replacement touches {}.", names(&self.touches)),
                "Question the user closely about it and wait for confirmation. Then:".into(),
                format!("  {replace} --confirmed"),
            ]),
        }
        lines.push(format!("If the user takes the new instruction back: {}", command("keep")));
        lines
    }
}

pub(super) fn names(stakes: &[Stake]) -> String {
    stakes.iter().map(|stake| stake.name()).collect::<Vec<_>>().join(", ")
}
