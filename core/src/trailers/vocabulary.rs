//! The keys and the enumerated values of the format.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! words {
    ($(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum $type {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
            /// How each value is spelled.
            pub const NAMES: &[&str] = &[$($name,)*];

            /// How it is spelled.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The value with that name, in any letter case.
            pub fn named(name: impl AsRef<[u8]>) -> Option<Self> {
                let is_named = |one: &Self| one.name().as_bytes().eq_ignore_ascii_case(name.as_ref());
                Self::ALL.iter().copied().find(is_named)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

words! {
    /// The key of a trailer.
    Key {
        /// Opens a record, which must pass the bar.
        Commitment = "Commitment",
        /// The [`Kind`] of that record.
        Type = "Type",
        /// Opens a hypothesis, with no bar.
        Hypothesis = "Hypothesis",
        /// Opens a decision, with no bar.
        Decision = "Decision",
        /// The question that the whole history serves.
        Goal = "Goal",
        /// What the record says, if the subject does not.
        Claim = "Claim",
        /// The files that it governs.
        Scope = "Scope",
        /// The paths or commits that it produced.
        Caused = "Caused",
        /// What will be seen if the bet is right.
        Predicts = "Predicts",
        /// What would disprove it.
        InvalidatedBy = "Invalidated-By",
        /// Options that were weighed and left untried.
        Alternatives = "Alternatives",
        /// Closes records.
        Resolves = "Resolves",
        /// The [`Outcome`] that goes with `Resolves`.
        Outcome = "Outcome",
        /// Replaces records.
        Supersedes = "Supersedes",
        /// What backs a verdict or a replacement.
        Evidence = "Evidence",
        /// This change obeys those records.
        Honors = "Honors",
        /// This change means to overturn those records.
        Challenges = "Challenges",
        /// The reasoning.
        Why = "Why",
    }
}

impl Key {
    /// The keys by which a commit says how it stands to a record.
    pub const RELATIONS: [Self; 4] =
        [Self::Honors, Self::Challenges, Self::Supersedes, Self::Resolves];

    pub(crate) fn opens(self) -> bool {
        matches!(self, Self::Commitment | Self::Hypothesis | Self::Decision)
    }

    pub(crate) fn takes_prose(self) -> bool {
        use Key::{Alternatives, Claim, Evidence, Goal, InvalidatedBy, Predicts, Why};
        matches!(self, Alternatives | Claim | Evidence | Goal | InvalidatedBy | Predicts | Why)
    }
}

words! {
    /// The type of a record.
    Kind {
        /// A testable bet.
        Hypothesis = "hypothesis",
        /// A design choice.
        Decision = "decision",
        /// A rule that must hold.
        Constraint = "constraint",
        /// An aim.
        Goal = "goal",
        /// A premise.
        Assumption = "assumption",
    }
}

words! {
    /// The verdict on a record.
    Outcome {
        /// It was right.
        Confirmed = "confirmed",
        /// It was wrong.
        Refuted = "refuted",
        /// The test settled nothing.
        Inconclusive = "inconclusive",
        /// Nobody will test it.
        Abandoned = "abandoned",
    }
}
