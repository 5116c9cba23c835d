//! The words for each next step. The command line and its JSON give the same as a notice does.

use std::fmt;

use crate::Fix;

const REPAIR: &str = "run `forewarn repair`";

impl fmt::Display for Fix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(words) => out.write_str(words),
            Self::Repair => out.write_str(REPAIR),
            Self::EditOrRepair(edit) => write!(out, "{edit}, or {REPAIR}"),
            Self::EditOrRepairMerge(edit) => write!(out, "{edit}; if a merge damaged it, {REPAIR}"),
            Self::RepairConflict => write!(out, "{REPAIR}, which keeps the rows of both sides"),
            Self::RepairCopies => {
                write!(out, "if the rows are copies, {REPAIR}; else give this one another id")
            }
            Self::EditThenRepair => {
                write!(out, "nothing was changed: correct this by hand, then {REPAIR} again")
            }
            Self::CorrectId => out.write_str("correct the id; `forewarn list --all` shows them"),
            Self::CorrectSlug => out.write_str("`forewarn trail log` lists the slugs"),
            Self::CorrectSource => out.write_str("use a name that `forewarn sources` lists"),
            Self::CorrectSetting => {
                out.write_str("correct that setting; `forewarn schema settings` lists them all")
            }
            Self::Answer => out.write_str("settle it with `forewarn ratify` or `forewarn reject`"),
            Self::KeepOne(one, other) => write!(
                out,
                "settle it with `forewarn reverse {one} --keep {other}`, or the other way round"
            ),
            Self::ReverseAtSource => out.write_str(
                "replace it where it is kept, as `forewarn reverse` does for the ledger",
            ),
            Self::FillCache => out.write_str("run `forewarn stale` once; it saves what it reads"),
        }
    }
}
