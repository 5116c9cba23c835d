//! Reversals that quote no id, which is how people write them.
//!
//! The link is never guessed, since it would raise flags. But the undone decision must not be told
//! beside its successor either, so each decision that may be meant is out of force until someone
//! says which one it is.

use std::collections::{HashMap, HashSet};

use forewarn_core::{Decision, DecisionId, Problem, ProblemKind, Status, text};

use super::SOURCE;

/// The detail of a decision in doubt. It holds the reversal's id.
const DETAIL: &str = "may be undone by";
/// With these words, a reversal says that what it undid was never recorded.
const ENDS_NOTHING: &str = "ends nothing";
/// How many records before a reversal are compared with it.
const MAX_COMPARED: usize = 500;
const MAX_NAMED: usize = 5;
const COMMON: &str = "the and for not but with that this from was were are its has have had will use \
                      used using now then than too all any into back down turned because instead";

/// The first letters of each word that says something.
fn stems(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    let telling = words.filter(|word| word.len() > 2 && !COMMON.split(' ').any(|one| one == word));
    telling.map(|word| word.trim_end_matches('s').chars().take(5).collect()).collect()
}

fn entry_of(record: &Decision) -> &str {
    record.id.as_str().rsplit_once('#').map_or("", |(entry, _)| entry)
}

/// Whether one's target is, holds or lies within the other's.
fn are_near(one: &Decision, other: &Decision) -> bool {
    let holds = |outer: &str, inner: &str| {
        outer.is_empty()
            || inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    one.scope.roots().any(|a| other.scope.roots().any(|b| holds(a, b) || holds(b, a)))
}

/// The positions of the decisions that the reversal at `position` may end.
///
/// "Dropped Redis" means "Cache in Redis" rather than "Log as JSON", so those that share most words
/// with it are taken. If none shares a word, any on the same target may be meant.
fn candidates(
    records: &[Decision],
    position: usize,
    ended: &HashSet<DecisionId>,
    words: &mut HashMap<usize, HashSet<String>>,
) -> Vec<usize> {
    let reversal = &records[position];
    let is_beside = |one: &Decision| entry_of(one) == entry_of(reversal);
    let mut later = records[position..].iter().take(MAX_COMPARED).take_while(|one| is_beside(one));
    let successor_follows = later.any(|one| one.status == Status::Active);
    let said = stems(&reversal.text);
    let (mut near, mut far, mut beside) = (Vec::new(), Vec::new(), Vec::new());
    for (index, one) in records[..position].iter().enumerate().rev().take(MAX_COMPARED) {
        if one.status == Status::Active && !ended.contains(&one.id) {
            let own = words.entry(index).or_insert_with(|| stems(&one.text));
            let shared = own.intersection(&said).count();
            // An entry's only decision is usually what holds after its reversal.
            let group = if is_beside(one) && !successor_follows {
                &mut beside
            } else if is_beside(one) || are_near(one, reversal) {
                &mut near
            } else {
                &mut far
            };
            group.push((index, shared));
        }
    }
    // Of several there, the last is.
    near.extend(beside.into_iter().skip(1));
    let most =
        |group: &[(usize, usize)]| group.iter().map(|(_, shared)| *shared).max().unwrap_or(0);
    let (group, least) = match (most(&near), most(&far)) {
        (0, most @ 2..) => (far, most),
        (most, _) => (near, most.div_ceil(2)),
    };
    group.into_iter().rev().filter(|(_, shared)| *shared >= least).map(|(index, _)| index).collect()
}

/// Retires what each of the `unlinked` reversals may end, and asks which it is. Those reversals
/// must still have their entries' scopes. A later reversal answers by quoting one of the decisions,
/// or the first reversal's own id; `answered` holds the ids that are quoted.
pub(super) fn raise(
    records: &mut [Decision],
    unlinked: &[usize],
    answered: &HashSet<DecisionId>,
) -> Vec<Problem> {
    let (mut problems, mut words, mut in_doubt) = (Vec::new(), HashMap::new(), Vec::new());
    let (mut ended, mut read) = (HashSet::new(), 0);
    for &position in unlinked {
        ended.extend(records[read..position].iter().flat_map(|one| one.supersedes.clone()));
        read = position;
        let reversal = &records[position];
        if answered.contains(&reversal.id) || reversal.text.to_lowercase().contains(ENDS_NOTHING) {
            continue;
        }
        let found = candidates(records, position, &ended, &mut words);
        if found.is_empty() || found.iter().any(|&index| answered.contains(&records[index].id)) {
            continue;
        }
        let named = found.iter().take(MAX_NAMED).map(|&index| {
            format!("{} {}", records[index].id, text::quoted(&records[index].text, 60))
        });
        let more = if found.len() > MAX_NAMED { ", …" } else { "" };
        let cause = format!(
            "which decision does this reversal end? Out of force until it says: {}{more}",
            named.collect::<Vec<_>>().join(", ")
        );
        let fix = format!(
            "quote that id in it, or add \"{ENDS_NOTHING}\"; if it is committed, write a new \
             reversal that quotes that id, or {} for none",
            reversal.id
        );
        let problem = Problem::new(SOURCE, ProblemKind::Fork, cause).fix(fix);
        problems.push(Problem { location: reversal.location.clone(), ..problem });
        in_doubt.extend(found.into_iter().map(|index| (index, reversal.id.to_string())));
    }
    for (index, reversal) in in_doubt {
        records[index].status = Status::Retired;
        records[index].details.insert(DETAIL.to_owned(), reversal);
    }
    problems
}
