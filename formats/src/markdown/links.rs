//! What a record says that it replaces, or is replaced by.

use forewarn_core::Status;

use super::{
    Field, Line, after_any, after_words, current_part, first_date, first_word, is_listed,
    side_by_side, status_of, without_bullet,
};

const OLD_SIDE: &str = "superseded by, superceded by, supersededby, replaced by, replacedby, \
    obsoleted by, superseded, superceded, superseded in favo* of, deprecated in favo* of, \
    deprecated by, reemplazad* por, sustituid* por, supersedid* por, superad* por, \
    substituid* por, substituid* pel*, superad* pel*, remplace* par, ersetzt durch, abgelost durch, \
    abgelost von, sostituit* da*, vervangen door, zastapion* przez, ersatt av, erstattet av";
const NEW_SIDE: &str = "supersedes, supercedes, replaces, obsoletes, reemplaza, reemplaza a, \
    reemplaza al, sustituye, sustituye a, sustituye al, substitui, substitui a, substitui o, \
    remplace, ersetzt, sostituisce, vervangt, zastepuje, заменяет";
const PARTLY: &str = "partly, partially, in part, parcialmente, partiellement, teilweise";
/// How much of the text after a reference is searched for words that narrow it.
const REMARK_WORDS: usize = 40;
/// How many places in one text are tried for a keyword or a reference.
const MAX_STARTS: usize = 100;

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
    /// Whether it is only mentioned. It then names the successor of a record that says it has one,
    /// and ends none.
    pub is_hint: bool,
    pub line: usize,
}

impl Link {
    pub fn hint(self) -> Self {
        Self { is_partial: true, is_hint: true, ..self }
    }
}

/// `text` without an opening such as `Note: this record has been`.
pub fn without_subject(text: &str) -> &str {
    const NOTICES: &str = "note, warning, important, caution, attention, notice, update";
    const THIS: &str = "this, este, esta, ce, cet, cette, diese, dieser, dieses";
    const FILLERS: &str = "adr, rfc, record, decision, proposal, document, architecture, is, was, \
        has, been, now, since, hereby, fully, entirely, queda, fue, foi, esta, est, a ete, ist, \
        wurde, decisao, entscheidung";
    let text = after_any(text, NOTICES)
        .map_or(text, |rest| rest.trim_start_matches(|c: char| !c.is_alphabetic()));
    let Some(mut rest) = after_any(text, THIS) else { return text };
    while let Some(next) = after_any(rest, FILLERS) {
        rest = next;
    }
    rest
}

/// `clause` without an opening such as `and later`, or a year in brackets.
pub fn without_time_words(clause: &str) -> &str {
    let mut clause = clause.trim_start_matches(|c: char| !c.is_alphabetic());
    while let Some(rest) = after_any(clause, "and, but, then, later, now, since, subsequently") {
        clause = rest;
    }
    clause
}

/// The keyword that `text` starts with, whether it says "partly", and what follows.
fn keyword(text: &str) -> Option<(Side, bool, &str)> {
    let text = without_subject(text);
    let narrowed = after_any(text, PARTLY);
    let after = |words| after_any(narrowed.unwrap_or(text), words);
    let (side, rest) = (after(OLD_SIDE).map(|rest| (Side::Old, rest)))
        .or_else(|| Some((Side::New, after(NEW_SIDE)?)))?;
    Some((side, narrowed.is_some(), rest))
}

/// Whose side `text` speaks from, if it starts with a keyword.
pub fn side_of(text: &str) -> Option<Side> {
    keyword(text).map(|(side, ..)| side)
}

/// The places in `text` that follow one of `marks`, and its start.
fn starts<'a>(text: &'a str, marks: &'a [char]) -> impl Iterator<Item = &'a str> {
    let later = text.match_indices(marks).map(|(at, mark)| &text[at + mark.len()..]);
    std::iter::once(text).chain(later.take(MAX_STARTS))
}

/// The links of each clause that starts with a keyword: `Accepted in May; replaces ADR-4`.
pub fn in_clauses(text: &str, line: usize) -> Vec<Link> {
    // What follows a link's `[` is a title.
    let text_before_links = text.find('[').unwrap_or(text.len());
    let is_outside_a_link = |clause: &&str| {
        let before = &text[..text.len() - clause.len()];
        before.len() <= text_before_links
            || before.matches('[').count() == before.matches(']').count()
    };
    let after_first_word = after_words(text, &first_word(text));
    let is_narrow = after_any(text, PARTLY).is_some();
    let clauses = starts(text, &['.', ',', ';', '(', '—', '–', '→']);
    let clauses = clauses.chain(after_first_word.filter(|_| !is_narrow)).filter(is_outside_a_link);
    let links = |clause: &str| {
        let before = &text[..text.len() - clause.len()];
        let links =
            stated_by(if before.is_empty() { clause } else { without_time_words(clause) }, line);
        // In `Depends on ADR-8 (supersedes ADR-4)`, it is not this record that supersedes.
        let sentence =
            before.rsplit(". ").next().filter(|_| !before.ends_with('.')).unwrap_or_default();
        let is_anothers = !links.is_empty() && first_in(sentence, Side::New, line).is_some();
        links.into_iter().map(move |link| if is_anothers { link.hint() } else { link })
    };
    clauses.flat_map(links).collect()
}

/// The links after a keyword anywhere in a line of prose.
pub fn anywhere(text: &str, line: usize) -> Vec<Link> {
    starts(text, &[' ']).flat_map(|rest| stated_by(rest, line)).collect()
}

/// The first references in `text`, wherever they stand.
pub fn first_in(text: &str, side: Side, line: usize) -> Option<Vec<Link>> {
    let after_words = text.char_indices().filter(|(_, c)| *c == ' ' || !c.is_ascii());
    let later = after_words.map(|(at, c)| &text[at + c.len_utf8()..]).take(MAX_STARTS);
    let starts = std::iter::once(text).chain(later);
    starts.map(|rest| listed(rest, side, line)).find(|links| !links.is_empty())
}

/// Whether the words after `superseded` say that only a part is meant.
pub fn is_narrowed(rest: &str) -> bool {
    narrows(rest) || picks_a_part(rest)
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
pub fn unwrapped(first: &str, below: &[Line<'_>]) -> String {
    let carries_on = |line: &&Line| {
        line.is_prose()
            && !line.is_rule()
            && !line.is_item()
            && Field::on(line).is_none()
            && keyword(line.text()).is_none()
    };
    let lines = below
        .iter()
        .take(REMARK_WORDS)
        .take_while(carries_on)
        .map(|line| without_bullet(line.text()));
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
        links.push(Link { side, name, target, is_partial: narrows(remark), is_hint: false, line });
        rest = after.trim_start();
        let listed_on = rest.strip_prefix([',', '&', '+']);
        let and = after_words(listed_on.unwrap_or(rest), "and");
        match and.or(listed_on) {
            Some(next) => rest = next,
            None => break,
        }
    }
    if is_narrowed(rest) {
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
    let address =
        text.trim_start_matches('<').split([' ', '>', ',', ')']).next()?.trim_end_matches('.');
    if address.starts_with("http") && is_a_file(address) {
        let (_, after) = text.split_once(address)?;
        return Some((address.to_owned(), Some(address.to_owned()), after));
    }
    let (name, after) = identifier(text)?;
    Some((name.to_owned(), is_a_file(name).then(|| name.to_owned()), after))
}

fn is_a_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("md" | "rst" | "adoc"))
}

/// The id, stem or file name that `text` starts with, and what follows it.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(['*', '`']);
    let spaced = ["adr", "dec", "rfc", "pep"].iter().find_map(|word| after_words(text, word));
    let start = spaced.map_or(0, |rest| text.len() - rest.trim_start().len());
    let is_part = |c: char| c.is_alphanumeric() || "-‑–_./#".contains(c);
    let end = text[start..].find(|c| !is_part(c)).map_or(text.len(), |length| start + length);
    // Korean and Japanese join the next word on, as in `ADR-8에서`.
    let is_joined_on =
        |(at, c): &(usize, char)| *c >= '\u{3000}' && !text[..*at].ends_with(['-', '_']);
    let joined = text[..end].char_indices().find(is_joined_on).filter(|_| !is_a_file(&text[..end]));
    let end = joined.map_or(end, |(at, _)| at);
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
    (is_a_file(name) || is_shaped && has_a_number && !counts_something && !is_date)
        .then_some((name, after))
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
    let narrowing = "partial partially partly only except portion section sections parcialmente parcial \
        partiellement teilweise";
    sentence.contains('§')
        || words.iter().any(|word| is_listed(narrowing, word))
        || words.windows(2).any(|pair| pair == ["in", "part"])
}

/// Whether the words straight after a reference pick a part of it, as in `ADR-51's layout`.
fn picks_a_part(rest: &str) -> bool {
    let picking = [
        "for",
        "regarding",
        "where",
        "insofar",
        "clause",
        "decision",
        "item",
        "point",
        "part",
        "rule",
    ];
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
