//! How sure an agent is, and what it does then.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

/// A fact about an action that moves the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Adjustment {
    /// In lower case.
    pub name: &'static str,
    /// What it adds to the percentage.
    pub points: i8,
}

impl Adjustment {
    /// Every adjustment.
    pub const ALL: [Self; 7] = [
        Self { name: "irreversible", points: -25 },
        Self { name: "security", points: -20 },
        Self { name: "destructive", points: -15 },
        Self { name: "external", points: -10 },
        Self { name: "tested", points: 15 },
        Self { name: "reversible", points: 10 },
        Self { name: "isolated", points: 10 },
    ];
}

/// A band of scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Level {
    /// In capitals.
    #[serde(rename = "level")]
    pub name: &'static str,
    /// The emoji that signals it.
    pub signal: &'static str,
    /// What the agent does.
    pub behaviour: &'static str,
    #[serde(skip)]
    lowest: u8,
}

impl Level {
    const UNCLEAR: Self = Self::new("UNCLEAR", "🔴", 0, "ask before anything else");
    const ALL: [Self; 5] = [
        Self::new("CERTAIN", "🟢", 95, "act, and log it"),
        Self::new("CONFIDENT", "🔵", 80, "state your intent, then act"),
        Self::new("PROBABLE", "🟡", 60, "explain, and ask for approval"),
        Self::new("UNCERTAIN", "🟠", 40, "lay out options for your user to pick from"),
        Self::UNCLEAR,
    ];

    const fn new(
        name: &'static str,
        signal: &'static str,
        lowest: u8,
        behaviour: &'static str,
    ) -> Self {
        Self { name, signal, behaviour, lowest }
    }

    fn of(score: u8) -> Self {
        Self::ALL.into_iter().find(|level| score >= level.lowest).unwrap_or(Self::UNCLEAR)
    }

    /// The level that a name, an emoji or a percentage stands for.
    pub fn named(text: &str) -> Option<Self> {
        let text = text.trim();
        let score = text.trim_end_matches('%').parse().ok().filter(|&score| score <= 100);
        let is_meant =
            |one: &Self| one.name.eq_ignore_ascii_case(text) || text.starts_with(one.signal);
        score.map(Self::of).or_else(|| Self::ALL.into_iter().find(is_meant))
    }
}

/// A score with its level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Confidence {
    /// The percentage before adjustments.
    pub base: u8,
    /// Each counts once.
    pub adjustments: BTreeSet<Adjustment>,
    /// The percentage after them, from 0 to 100.
    pub score: u8,
    /// The score's level, unless a stop trigger applies.
    #[serde(flatten)]
    pub level: Level,
}

impl Confidence {
    /// Scores an action. A stop trigger outranks the score.
    pub fn of(base: u8, adjustments: &[Adjustment], is_triggered: bool) -> Self {
        let adjustments: BTreeSet<Adjustment> = adjustments.iter().copied().collect();
        let score =
            base.saturating_add_signed(adjustments.iter().map(|one| one.points).sum()).min(100);
        let behaviour = "stop: explain the risk, offer two or three options, and wait";
        let level =
            if is_triggered { Level { behaviour, ..Level::UNCLEAR } } else { Level::of(score) };
        Self { base, adjustments, score, level }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scored(base: u8, names: &[&str]) -> (u8, &'static str) {
        let adjustment =
            |name: &&str| Adjustment::ALL.into_iter().find(|one| one.name == *name).unwrap();
        let adjustments: Vec<_> = names.iter().map(adjustment).collect();
        let confidence = Confidence::of(base, &adjustments, false);
        (confidence.score, confidence.level.name)
    }

    #[test]
    fn adjustments_add_up_once_each_within_bounds() {
        assert_eq!(scored(90, &["security", "irreversible", "security"]), (45, "UNCERTAIN"));
        assert_eq!(scored(85, &["tested", "reversible"]), (100, "CERTAIN"));
        assert_eq!(scored(10, &["destructive", "external"]), (0, "UNCLEAR"));
        assert_eq!(scored(10, &["irreversible", "tested", "isolated"]), (10, "UNCLEAR"));
    }

    #[test]
    fn each_level_starts_at_its_bound() {
        let signals = [95, 94, 80, 79, 60, 59, 40, 39].map(|score| Level::of(score).signal);
        assert_eq!(signals.concat(), "🟢🔵🔵🟡🟡🟠🟠🔴");
    }
}
