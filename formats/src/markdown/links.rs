//! What a record says that it replaces, or is replaced by.

use forewarn_core::Status;

use super::fields::side_by_side;
use super::words::current_part;
use super::{Field, Line, after_words, first_date, first_word, status_of, without_bullet};

/// How much of the text after a reference is searched for words that narrow it.
const REMARK_WORDS: usize = 40;

/// Which of the two records speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `Superseded by …`
    Old,
    /// `Supersedes …`
    New,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }

    pub fn verb(self) -> &'static str {
        if self == Self::Old { "is superseded by" } else { "supersedes" }
    }
}

/// One record named after `Supersedes` or `Superseded by`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub side: Side,
    /// An id, a file's stem or a link's text.
    pub name: String,
    /// Where a Markdown link leads.
    pub target: Option<String>,
    /// Whether only a part is replaced, which leaves the older record in force.
    pub is_partial: bool,
    pub line: usize,
}

/// The keyword that `text` starts with, whether it says "partly", and what follows.
fn keyword(text: &str) -> Option<(Side, bool, &str)> {
    let narrowed = ["partly", "partially", "in part"].iter().find_map(|one| after_words(text, one));
    let after = |words: &[&str]| {
        words.iter().find_map(|words| after_words(narrowed.unwrap_or(text), words))
    };
    let old = [
        "superseded by",
        "superceded by",
        "supersededby",
        "replaced by",
        "superseded",
        "superceded",
    ];
    let (side, rest) = (after(&old).map(|rest| (Side::Old, rest)))
        .or_else(|| Some((Side::New, after(&["supersedes", "supercedes"])?)))?;
    Some((side, narrowed.is_some(), rest))
}

/// The links of a text that starts with a keyword.
pub fn stated_by(text: &str, line: usize) -> Vec<Link> {
    let Some((side, is_partial, rest)) = keyword(text) else { return Vec::new() };
    let links = listed(rest, side, line).into_iter();
    links.map(|link| Link { is_partial: is_partial || link.is_partial, ..link }).collect()
}

/// The links of a status: `Superseded by 9`, or straight after another word, as in
/// `Accepted (supersedes 4)`. It stands on `line`, which is one of `lines`.
pub fn in_status(status: &str, line: usize, lines: &[Line<'_>]) -> Vec<Link> {
    let text = current_part(status);
    match status_of(status) {
        None => Vec::new(),
        // A remark does not narrow a status that says "superseded".
        Some(Status::Superseded) => stated_by(text, line)
            .into_iter()
            .map(|link| Link { is_partial: false, ..link })
            .collect(),
        Some(_) if keyword(text).is_some() => stated_by(text, line),
        Some(_) => {
            let rest = after_words(text, &first_word(text)).unwrap_or_default();
            let rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
            let below = &lines[lines.partition_point(|one| one.number <= line)..];
            keyword(rest).map(|_| stated_by(&unwrapped(rest, below), line)).unwrap_or_default()
        }
    }
}

/// The links of each statement among `lines`, be it one line, wrapped, or a list below a keyword.
pub fn among(lines: &[Line<'_>]) -> Vec<Link> {
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let text = without_bullet(line.text());
        if let Some(row) = text.strip_prefix('|') {
            found.extend(stated_by(&row.replace('|', " "), line.number));
            continue;
        }
        for beside in side_by_side(line, text).into_iter().skip(1) {
            found.extend(stated_by(beside, line.number));
        }
        let Some((_, _, rest)) = keyword(text) else { continue };
        let is_mid_sentence = text.starts_with(char::is_lowercase)
            && index > 0
            && lines[index - 1].is_prose()
            && !line.is_item()
            && Field::on(line).is_none();
        let stands_alone = !rest.contains(char::is_alphanumeric);
        let is_a_title = line.level().is_some() && !stands_alone;
        if is_mid_sentence || is_a_title || text.starts_with("~~") {
            continue;
        }
        let below = &lines[index + 1..];
        if !stands_alone {
            found.extend(stated_by(&unwrapped(text, below), line.number));
            continue;
        }
        for (at, item) in list_below(line, below) {
            let item_text = unwrapped(without_bullet(item.text()), &below[at + 1..]);
            found.extend(stated_by(&format!("{text} {item_text}"), item.number));
        }
    }
    found
}

/// `first`, with the lines that carry on its sentence.
fn unwrapped(first: &str, below: &[Line<'_>]) -> String {
    let carries_on = |line: &&Line| {
        line.is_prose()
            && !line.is_rule()
            && !line.is_item()
            && Field::on(line).is_none()
            && keyword(line.text()).is_none()
    };
    let lines = below.iter().take_while(carries_on).map(|line| without_bullet(line.text()));
    std::iter::once(first).chain(lines).collect::<Vec<_>>().join(" ")
}

/// The items, or else the one line, that complete a keyword that stands alone.
fn list_below<'a>(head: &Line<'_>, below: &'a [Line<'a>]) -> Vec<(usize, &'a Line<'a>)> {
    let belongs = |line: &Line| {
        line.level().is_none()
            && keyword(without_bullet(line.text())).is_none()
            && (!head.is_item() || line.indent() > head.indent())
    };
    let mut lines = (below.iter().enumerate().filter(|(_, line)| !line.text().is_empty()))
        .take_while(|(_, line)| belongs(line));
    let Some(first) = lines.next() else { return Vec::new() };
    let in_the_list = |(_, line): &(usize, &Line)| {
        first.1.is_item() && (line.is_item() || line.indent() > first.1.indent())
    };
    let is_sibling = |(_, line): &(usize, &Line)| line.indent() <= first.1.indent();
    std::iter::once(first).chain(lines.take_while(in_the_list).filter(is_sibling)).collect()
}

/// The references that `text` starts with. Later ones are commentary.
pub fn listed(text: &str, side: Side, line: usize) -> Vec<Link> {
    let mut links = Vec::new();
    let opening = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '[');
    let mut rest = after_words(opening, "by").unwrap_or(text);
    while let Some((name, target, after)) = reference(rest) {
        let after = after.trim_start_matches(['*', '_', '`', '"']).trim_start();
        let (remark, after) = enclosed(after, '(', ')').unwrap_or(("", after));
        links.push(Link { side, name, target, is_partial: narrows(remark), line });
        rest = after.trim_start();
        let listed_on = rest.strip_prefix([',', '&', '+']);
        let and = after_words(listed_on.unwrap_or(rest), "and");
        match and.or(listed_on) {
            Some(next) => rest = next,
            None => break,
        }
    }
    if narrows(rest) || picks_a_part(rest) {
        for link in &mut links {
            link.is_partial = true;
        }
    }
    links
}

/// The name and the target of the reference that `text` starts with, and what follows it.
fn reference(text: &str) -> Option<(String, Option<String>, &str)> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ":*_`\"'“‘(—–→-".contains(c));
    if let Some((label, after)) = enclosed(text, '[', ']') {
        if let Some((target, after)) = enclosed(after, '(', ')') {
            let target = target.split(" \"").next()?.trim_matches(['<', '>', ' ']);
            let name = identifier(label).map_or(label, |(name, _)| name);
            return Some((name.to_owned(), Some(target.replace("%20", " ")), after));
        }
        let (name, _) = identifier(label.trim_start_matches('['))?;
        let after = enclosed(after, '[', ']').map_or(after, |(_, after)| after);
        return Some((name.to_owned(), None, after));
    }
    let (name, after) = identifier(text)?;
    let target = name.to_ascii_lowercase().strip_suffix(".md").map(|_| name.to_owned());
    Some((name.to_owned(), target, after))
}

/// The id, stem or file name that `text` starts with, and what follows it.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(['*', '`']);
    let spaced = ["adr", "dec"].iter().find_map(|word| after_words(text, word));
    let start = spaced.map_or(0, |rest| text.len() - rest.trim_start().len());
    let is_part = |c: char| c.is_alphanumeric() || "-‑–_./#".contains(c);
    let end = text[start..].find(|c| !is_part(c)).map_or(text.len(), |length| start + length);
    let name = text[..end].trim_end_matches(['.', '_', '-', '–']);
    let after = &text[name.len()..];
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let counts_something = is_number
        && !name.starts_with('0')
        && after.trim_start().starts_with(char::is_alphabetic)
        && after_words(after, "and").is_none();
    let is_date = !name.contains(char::is_alphabetic) && first_date(name).is_some();
    let is_shaped = name.starts_with(|c: char| c.is_ascii_digit() || c == '#')
        || name.contains(['-', '‑', '–', '/'])
        || name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("adr"))
        || spaced.is_some();
    let has_a_number = name.contains(|c: char| c.is_ascii_digit())
        || name.len() == "ADR-".len() + 12 && spaced.is_some();
    (is_shaped && has_a_number && !counts_something && !is_date).then_some((name, after))
}

/// What the brackets at the start of `text` hold, and what follows them.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let inner = text.strip_prefix(open)?;
    let mut depth = 1;
    let end = inner.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// Whether the first sentence of a remark says that only a part is meant.
fn narrows(remark: &str) -> bool {
    let sentence = remark.split(". ").next().unwrap_or_default();
    let words: Vec<String> = (sentence.split_whitespace().take(REMARK_WORDS))
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
        .collect();
    let narrowing =
        ["partial", "partially", "partly", "only", "except", "portion", "section", "sections"];
    sentence.contains('§')
        || words.iter().any(|word| narrowing.contains(&word.as_str()))
        || words.windows(2).any(|pair| pair == ["in", "part"])
}

/// Whether the words straight after a reference pick a part of it, as in `ADR-51's layout`.
fn picks_a_part(rest: &str) -> bool {
    let picking =
        ["for", "regarding", "where", "insofar", "clause", "item", "point", "part", "rule"];
    rest.starts_with("'s")
        || rest.starts_with("’s")
        || (rest.starts_with(char::is_lowercase) && picking.contains(&first_word(rest).as_str()))
}

/// What all spellings of one id share: `ADR-007`, `adr 7`, `#7` and `0007` give `7`.
pub fn key(id: &str, usual_prefix: &str) -> String {
    let id = id.to_lowercase();
    let parts = id.strip_prefix(usual_prefix).unwrap_or(&id).split(|c: char| !c.is_alphanumeric());
    let parts = parts.filter(|part| !part.is_empty()).map(|part| {
        let is_number = part.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { part.trim_start_matches('0') } else { part }
    });
    parts.collect::<Vec<_>>().join("-")
}
