//! What to do about a problem or an error.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DecisionId;

/// The next step. Only notices and the command line know what a command is called, so a step that
/// takes one is named here and worded with the notices. In JSON, those words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub enum Fix {
    /// These words say it all.
    Other(String),
    /// [Repair](crate::ops::repair) the ledger.
    Repair,
    /// Make this edit, or repair.
    EditOrRepair(String),
    /// Make this edit, or repair if a merge is the cause.
    EditOrRepairMerge(String),
    /// Repair, which keeps both sides of a conflict.
    RepairConflict,
    /// Repair if two rows are copies, and otherwise change an id.
    RepairCopies,
    /// Correct what stopped a repair, and repair again.
    EditThenRepair,
    /// Look up a decision's id.
    CorrectId,
    /// Look up a trailer record's slug.
    CorrectSlug,
    /// Look up a source's name.
    CorrectSource,
    /// Look up a setting.
    CorrectSetting,
    /// Ratify or reject.
    Answer,
    /// Replace two rival reversals by one of them.
    KeepOne(DecisionId, DecisionId),
    /// Reverse the record in its own source.
    ReverseAtSource,
    /// Read the history once with no deadline.
    FillCache,
}

impl<T: Into<String>> From<T> for Fix {
    fn from(words: T) -> Self {
        Self::Other(words.into())
    }
}

impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Fix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer).map(Self::Other)
        } else {
            Self::deserialize(deserializer)
        }
    }
}
