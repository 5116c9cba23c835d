//! Ranking records by words, for `search`, for prompts and for the page.
//!
//! All the judgement goes into a table of weights by word and record. Ranking only adds them up,
//! so that the page can do the same in a few lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use serde::{Deserialize, Serialize};

use super::texts::{memoised_by_records, whole_texts};
use crate::cache::CacheKind;
use crate::{Checkout, Decision, Result, Status};

const SEARCH: CacheKind = CacheKind { name: "search", slots: 16 };
/// The first that fits is cut off a word, so that `cache`, `caches` and `caching` are one.
const ENDINGS: [&str; 8] = ["ies", "ing", "ie", "ed", "es", "e", "y", "s"];
/// A word this long also finds those that start with it, at half their weight.
const PREFIX_BYTES: usize = 4;
/// From here on, scripts are written without spaces, and each two characters count as a word.
const UNSPACED: char = '\u{2e80}';
const MAX_WORD_BYTES: usize = 64;
/// A prompt brings a record up by one word of this weight, or by several of half of it.
const TELLING: u32 = 250;
/// Words that any request may hold.
const FILLER: &str = "a about add after again all also always an and any are as at be because been \
    before being bug but by can change check code could create did do does don each error every \
    feature file fix for from get go had has have help her here how if implement improve in \
    instead into is it its just keep let like look make may me more most much must my need never \
    new no not now of off ok old on one only or other our out over own please rather remove run \
    same see set shall should so some such support take than thank that the their them then there \
    these they thing this those through to too try under until up update us use used using very \
    want was way we were what when where which while who why will with without work would write \
    yes yet you your";

/// For each word, the records that hold it: a position among the decisions, and a weight.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SearchIndex(BTreeMap<String, Vec<(u32, u16)>>);

/// A record that holds some of the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    /// Its position among [`DecisionSet::decisions`](crate::DecisionSet::decisions).
    pub position: usize,
    /// The sum of the words' weights, times the share of the words that it holds.
    pub score: u32,
    sum: u32,
    heaviest: u32,
}

impl SearchIndex {
    /// Of the whole text of every record in `checkout`.
    fn read(checkout: &Checkout) -> Result<Self> {
        Ok(Self::new(&checkout.readable_decision_set()?.decisions, &whole_texts(checkout)?))
    }

    /// A word weighs up to 1,000: the more, the fewer records hold it, and the more it stands out
    /// in this one. `texts` has the whole text of each of `decisions`.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_precision_loss,
        clippy::cast_sign_loss,
        reason = "counts are small, and weights are between 0 and 1,000"
    )]
    pub fn new(decisions: &[Decision], texts: &[String]) -> Self {
        let mut prominences: HashMap<String, Vec<(u32, f32)>> = HashMap::new();
        for ((decision, text), position) in decisions.iter().zip(texts).zip(0..) {
            let title: BTreeSet<_> = words(&format!("{} {}", decision.id, decision.text)).collect();
            let gist = decision.details.get("decision").or(decision.why.as_ref());
            let gist: BTreeSet<_> = gist.iter().flat_map(|gist| words(gist)).collect();
            let mut counts: HashMap<String, f32> =
                title.iter().map(|word| (word.clone(), 0.0)).collect();
            let mut length = 0.0;
            for word in words(text) {
                *counts.entry(word).or_default() += 1.0;
                length += 1.0;
            }
            let standing = if decision.status == Status::Active { 1.0 } else { 0.7 };
            for (word, count) in counts {
                // One mention says much in a sentence, and little in five pages.
                let frequency = count / (count + 0.3 + length / 200.0);
                let is_in = |words: &BTreeSet<String>| f32::from(u8::from(words.contains(&word)));
                let prominence = 0.5 * is_in(&title) + 0.1 * is_in(&gist) + 0.4 * frequency;
                prominences.entry(word).or_default().push((position, prominence * standing));
            }
        }
        let all = decisions.len() as f32 + 1.0;
        let weighed = prominences.into_iter().map(|(word, records)| {
            let rarity = (all / records.len() as f32).ln() / all.ln();
            let weight =
                |(at, prominence): (u32, f32)| (at, (1000.0 * rarity * prominence).ceil() as u16);
            (word, records.into_iter().map(weight).collect())
        });
        Self(weighed.collect())
    }

    /// The records that hold any word of `query`, best first.
    pub fn rank(&self, query: &str) -> Vec<Hit> {
        self.rank_by(&words(query).collect(), is_found_by)
    }

    fn rank_by(&self, query: &BTreeSet<String>, finds: fn(&str, &str) -> bool) -> Vec<Hit> {
        let mut weights: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for asked in query {
            let from = self.0.range::<str, _>((Bound::Included(asked.as_str()), Bound::Unbounded));
            let mut best: BTreeMap<u32, u32> = BTreeMap::new();
            for (word, records) in from.take_while(|(word, _)| finds(word, asked)) {
                for &(position, weight) in records {
                    let weight = u32::from(weight).div_ceil(if word == asked { 1 } else { 2 });
                    let known = best.entry(position).or_default();
                    *known = weight.max(*known);
                }
            }
            for (position, weight) in best {
                weights.entry(position).or_default().push(weight);
            }
        }
        let hit = |(position, weights): (u32, Vec<u32>)| {
            let sum = weights.iter().sum::<u32>();
            let score = u32::try_from(sum as usize * weights.len() / query.len()).unwrap_or(sum);
            Hit {
                position: position as usize,
                score,
                sum,
                heaviest: weights.into_iter().max().unwrap_or(0),
            }
        };
        let mut hits: Vec<Hit> = weights.into_iter().map(hit).collect();
        hits.sort_by_key(|hit| Reverse((hit.score, hit.position)));
        hits
    }
}

fn is_found_by(word: &str, asked: &str) -> bool {
    word == asked || (asked.len() >= PREFIX_BYTES && word.starts_with(asked))
}

/// The records in force that `prompt` is plainly about, best first.
pub fn for_prompt<'a>(checkout: &'a Checkout, prompt: &str) -> Result<Vec<&'a Decision>> {
    let filler: BTreeSet<_> = words(FILLER).collect();
    let is_telling = |word: &String| !filler.contains(word) && word.parse::<u32>().is_err();
    let asked: BTreeSet<_> = words(prompt).filter(is_telling).collect();
    if asked.is_empty() {
        return Ok(Vec::new());
    }
    // A hook loads only the weights that could matter to it.
    let index = memoised_by_records(checkout, SEARCH, &"prompt", &(), || {
        let SearchIndex(mut index) = SearchIndex::read(checkout)?;
        index.retain(|_, records| {
            records.retain(|(_, weight)| u32::from(*weight) >= TELLING / 2);
            !records.is_empty()
        });
        Ok(SearchIndex(index))
    })?;
    let mut hits = index.rank_by(&asked, |word, asked| word == asked);
    hits.retain(|hit| hit.heaviest >= TELLING || hit.sum >= TELLING * 3 / 2);
    let Some(best) = hits.iter().map(|hit| hit.sum).max() else { return Ok(Vec::new()) };
    let decisions = &checkout.readable_decision_set()?.decisions;
    let close = hits.iter().filter(|hit| hit.sum * 2 >= best);
    let found = close.filter_map(|hit| decisions.get(hit.position));
    Ok(found.filter(|decision| decision.status == Status::Active).collect())
}

/// The words of `text` as they are indexed: in lower case, without endings, and not from addresses.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let pieces = text.split([' ', '\n', '\t', '(', ')']).filter(|piece| !piece.contains("://"));
    let runs = pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()));
    runs.filter(|run| !run.is_empty()).flat_map(|run| {
        let mut parts = Vec::new();
        if !run.is_ascii() {
            let letters: Vec<char> = run.chars().collect();
            for part in letters.chunk_by(|one, next| (*one >= UNSPACED) == (*next >= UNSPACED)) {
                let width = if part[0] >= UNSPACED { part.len().min(2) } else { part.len() };
                parts.extend(part.windows(width).map(|word| stem(&String::from_iter(word))));
            }
        }
        let whole = run.is_ascii().then(|| stem(run));
        whole.into_iter().chain(parts).filter(|word| word.len() <= MAX_WORD_BYTES)
    })
}

fn stem(word: &str) -> String {
    let mut word = word.to_lowercase();
    if word.bytes().all(|byte| byte.is_ascii_digit()) {
        return format!("{:0>1}", word.trim_start_matches('0'));
    }
    // Without a vowel it is an abbreviation, and HTTPS is not HTTP.
    let is_a_word = |stem: &&str| stem.len() >= 3 && stem.contains(['a', 'e', 'i', 'o', 'u']);
    let stem = ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(is_a_word));
    word.truncate(stem.map_or(word.len(), str::len));
    if matches!(word.as_bytes(), [_, _, .., one, other] if one == other && one.is_ascii_lowercase())
    {
        word.pop();
    }
    word
}
