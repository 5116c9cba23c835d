//! The words for statuses, fields and sections, in the languages that records are written in.
//!
//! Each list is parted by commas, and matched as [`after_words`] does.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use forewarn_core::Status;

use super::name::words;
use crate::markdown::links::{self, without_subject};
use crate::markdown::{after_any, after_words, current_part, first_date, folded, is_listed};

/// A status, the words that only decisions are given, and those that any document may have.
const STATUSES: [(Status, &str, &str); 5] = [
    (
        Status::Active,
        "accepted, adopted, decided, ratified, aceptad*, adoptad*, decidid*, aceit*, adotad*, \
         accepte, acceptee, adopte, adoptee, decide, decidee, akzeptiert, angenommen, beschlossen, \
         entschieden, accettat*, adottat*, geaccepteerd, aanvaard, aangenomen, besloten, \
         zaakceptowan*, przyjet*, accepterad, beslutad, akseptert, accepteret, vedtatt, vedtaget, \
         prijat*, elfogadva, hyvaksytty, kabul edildi, diterima, chap nhan, da chap nhan, принят*, \
         прийнят*, 採用, 採用済*, 採択, 採択済*, 承認, 承認済*, 受理, 受理済*, 決定, 決定済*, \
         已接受, 接受, 已采纳, 采纳, 已採納, 採納, 已采用, 采用, 已採用, 已决定, 已決定, 채택, 채택됨, \
         승인, 승인됨, 수락, 수락됨, 수용, 수용됨, 결정, 결정됨",
        "approved, active, agreed, amended, implementable, implemented, implementing, final, \
         finalized, finalised, done, complete, completed, resolved, merged, shipped, released, \
         confirmed, current, effective, in effect, in force, partly, partially, aprobad*, aprovad*, \
         vigente, en vigor, em vigor, activo, activa, ativo, ativa, implementad*, parcialmente, approuve*, valide, \
         validee, actif, acte, actee, en vigueur, implemente, implementee, partiellement, genehmigt, aktiv, \
         gultig, umgesetzt, implementiert, teilweise, approvat*, attiv*, implementato, implementata, \
         parzialmente, goedgekeurd, actief, zatwierdzon*, godkand, godkjent, godkendt, schvalen*, \
         onaylandi, disetujui, утвержд*, одобрен*, действует, реализован*, частично, затвердж*, \
         確定, 有効, 実装済*, 一部*, 已批准, 批准, 已通过, 已通過, 已实施, 已實施, 已实现, 已生效, 生效, \
         已确认, 部分*, 확정, 확정됨, 적용, 적용됨, 완료, 부분*, 일부*",
    ),
    (
        Status::Proposed,
        "proposed, propuest*, propost*, propose, proposee, vorgeschlagen, voorgesteld, \
         proponowan*, zaproponowan*, foreslagen, foreslatt, navrzen*, onerildi, diusulkan, de xuat, \
         предложен*, запропонован*, 提案*, 提议*, 已提议, 提議*, 제안*",
        "proposal, draft, drafts, pending, deferred, postponed, provisional, review, rfc, wip, tbd, open, \
         submitted, discussion, on hold, in progress, work in progress, in review, under review, \
         in discussion, under discussion, in consideration, under consideration, awaiting, \
         final comment period, final review, last call, \
         not accepted yet, not yet, borrador, pendiente, en revision, rascunho, pendente, \
         em revisao, em discussao, brouillon, proposition, en cours, en attente, en discussion, \
         entwurf, vorschlag, offen, in diskussion, in prufung, bozza, concept, szkic, utkast, \
         taslak, черновик, на рассмотрении, чернетка, 検討*, 草案, 下書き, ドラフト, 保留*, 承認待ち, \
         レビュー中, 草稿, 待*, 讨论中, 초안, 검토*, 보류*, 논의*, 승인 대기*, 채택 보류*, 결정 대기*",
    ),
    (
        Status::Rejected,
        "rejected, rechazad*, rejeitad*, recusad*, rejete*, refuse, refusee, abgelehnt, verworfen, \
         rifiutat*, respint*, afgewezen, verworpen, odrzucon*, avvisad, avvist, afvist, zamitnut*, \
         reddedildi, ditolak, tu choi, отклон*, відхилен*, 却下*, 不採用, 棄却*, 拒否*, 已拒绝, 拒绝, \
         已拒絕, 拒絕, 已否决, 否决, 거부*, 기각*, 반려*, 거절*, 채택 안*, 채택 거부*, 승인 거부*",
        "declined, withdrawn, abandoned, cancelled, canceled, dropped, discarded, not accepted, \
         not adopted, not approved, \
         descartad*, abandonad*, abandonne, abandonnee, cancelad*, zuruckgezogen, ingetrokken, 見送り, 取り下げ, \
         已撤回, 철회*",
    ),
    (
        Status::Retired,
        "deprecated, deprecad*, depreciad*, descontinuad*, deprecie*, veraltet, deprecato, deprecata, \
         verouderd, przestarzal*, устарел*, застаріл*, 非推奨, 廃止*, 已废弃, 废弃, 已弃用, 弃用, \
         已廢棄, 廢棄, 已棄用, 폐기*, 폐지*",
        "reverted, reversed, retired, obsolete, obsoleted, archived, revoked, rescinded, outdated, \
         inactive, removed, no longer, obsolet, obsoleto, obsoleta, revogad*, revocad*, derogad*, revertid*, retirad*, \
         archivad*, arquivad*, caduc, caduque, archive, archiviert, aufgehoben, vervallen, \
         wycofan*, отмен*, 撤回*, 已过时, 已废止",
    ),
    (
        Status::Superseded,
        "superseded, superceded, superseeded, reemplazad*, sustituid*, supersedid*, superad*, \
         substituid*, remplace, remplacee, supplante*, ersetzt, abgelost, uberholt, sostituit*, \
         superat*, vervangen, zastapion*, ersatt, erstattet, nahrazen*, digantikan, bi thay the, \
         замен*, замещ*, замінен*",
        "replaced",
    ),
];
/// These follow the successor's name, as in `ADR-8 に置き換え` and `durch ADR-8 ersetzt`.
const SUPERSEDED_LAST: [&str; 9] =
    ["置き換え", "置換", "取代", "替代", "替换", "代替", "대체", " ersetzt", " abgelost"];
const PARTLY: [&str; 5] = ["一部", "部分", "부분", "일부", "teilweise"];

/// The team's own words, from the setting `adr_statuses`.
pub(super) type OwnWords = BTreeMap<String, Status>;

/// The status that `value` states. An unknown word, or a template's list of choices, is `None`.
pub(super) fn status_of(value: &str, own: &OwnWords) -> Option<Status> {
    let value = current_part(value);
    let choices: Vec<&str> =
        value.split(['|', '/']).take_while(|choice| opening(choice, own).is_some()).collect();
    if choices.len() >= 3 {
        let mut marked = choices.iter().filter(|choice| choice.matches("**").count() == 2);
        return opening(marked.next().filter(|_| marked.next().is_none())?, own).map(|it| it.0);
    }
    if let [one, other] = choices[..]
        && let [Some((one, before)), Some((other, after))] = [one, other].map(|it| opening(it, own))
        && one != other
        && before.trim().is_empty()
        && after.trim().is_empty()
    {
        return None;
    }
    // `Proposed → Accepted`, but not `Superseded → Adopted queues`.
    let mut steps = value.split(['→', '⇒']).flat_map(|part| part.split("->"));
    let mut status = opening(steps.next()?, own).map(|(status, rest)| match status {
        Status::Proposed | Status::Active => later_end(rest, own).unwrap_or(status),
        ended => ended,
    });
    for (next, _) in steps.map_while(|step| opening(step, own)) {
        if matches!(status, Some(Status::Proposed | Status::Active)) {
            status = Some(next);
        }
    }
    status.or_else(|| badge(value, own)).or_else(|| superseded_last(value))
}

/// The end that follows an earlier status: `Accepted (2023), deprecated (2024)`, `Done, now obsolete`.
fn later_end(rest: &str, own: &OwnWords) -> Option<Status> {
    let clause = links::without_time_words(rest);
    // `Partly superseded` is one status.
    if clause == rest.trim_start_matches([' ', '*', '_', '-']) && !rest.contains(" - ") {
        return None;
    }
    let (status, rest) = opening(clause, own)?;
    let is_dated = after_any(rest, "in, on").is_some_and(|when| !when.trim().contains(' '));
    let is_whole = (is_remarkless(rest) || is_dated) && !rest.contains(':');
    (is_whole && !matches!(status, Status::Proposed | Status::Active)).then_some(status)
}

/// Whether no more than a date follows a status.
pub(super) fn is_remarkless(rest: &str) -> bool {
    let words = rest.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).count();
    words == 0 || (words <= 2 && first_date(rest).is_some())
}

/// The status that `text` opens with, after any date or markup, and what follows the word.
pub(super) fn opening<'a>(text: &'a str, own: &OwnWords) -> Option<(Status, &'a str)> {
    if text.trim_start().starts_with("[ ]") || text.contains("{{") {
        return None;
    }
    let text = without_subject(without_lead(text));
    let owned = own.iter().filter_map(|(word, status)| Some((*status, after_words(text, word)?)));
    let known = STATUSES.iter().flat_map(|(status, formal, informal)| {
        [formal, informal].map(|words| Some((*status, after_any(text, words)?)))
    });
    // The longest wins, so that `not accepted yet` is no rejection.
    let longest = |(_, rest): &(Status, &str)| rest.len();
    owned.min_by_key(longest).or_else(|| known.flatten().min_by_key(longest))
}

/// The words with which `text` states a status, as they are written.
pub(super) fn opening_words<'a>(text: &'a str, own: &OwnWords) -> Option<&'a str> {
    let start = without_subject(without_lead(current_part(text)));
    let (_, rest) = opening(start, own)?;
    Some(start[..start.len() - rest.len()].trim_start_matches(|c: char| !c.is_alphanumeric()))
}

/// `text` without the tags, emoji codes, tick and date before its first word.
fn without_lead(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '*', '_', '`']);
        let tag = text.strip_prefix('<').and_then(|tag| tag.split_once('>'));
        let emoji = text.strip_prefix(':').and_then(|code| code.split_once(':'));
        let code = tag.or(emoji.filter(|(code, _)| !code.contains(' '))).map(|(_, rest)| rest);
        match code.or_else(|| text.strip_prefix("[x]")).or_else(|| text.strip_prefix("[X]")) {
            Some(rest) => text = rest,
            None => break,
        }
    }
    let (lead, words) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
    if first_date(lead).is_some() { words } else { text }
}

/// The word in the address of a picture such as `…/badge/status-accepted-green`.
pub(super) fn badge(text: &str, own: &OwnWords) -> Option<Status> {
    let mut addresses = text.split("/badge/").skip(1);
    let address = addresses.next().filter(|_| addresses.next().is_none())?;
    let address = address.split([')', '"', ' ']).next()?.replace("%20", " ");
    address.rsplit(['/', '-']).find_map(|word| opening(word, own)).map(|(status, _)| status)
}

fn superseded_last(value: &str) -> Option<Status> {
    let value: String = value.chars().map(folded).collect();
    let has = |words: &[&str]| words.iter().any(|word| value.contains(word));
    let is_denied = has(&["未", "nicht", "予定", "예정"]);
    let status = if has(&PARTLY) { Status::Active } else { Status::Superseded };
    (has(&SUPERSEDED_LAST) && !is_denied).then_some(status)
}

/// Whether `value` opens with a word that a plan or a ticket is seldom given, such as `accepted`.
pub(super) fn is_formal(value: &str) -> bool {
    let value = without_lead(value);
    STATUSES.iter().any(|(_, formal, _)| after_any(value, formal).is_some())
}

/// What a field or a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Status,
    /// Holds the status in some records, and something else in others.
    State,
    Date,
    Author,
    Title,
    Context,
    Decision,
    /// Stands in for the decision.
    Summary,
    Consequences,
    Options,
    /// A section of fields and links.
    Header,
}

const LABELS: [(Label, &str); 11] = [
    (
        Label::Status,
        "status, adr status, decision status, rfc status, current status, document status, estado, \
         estatus, statut, etat, stato, stav, tila, allapot, durum, trang thai, статус, ステータス, \
         状態, 状态, 狀態, 상태, statusas, statuss, staatus, estat, stare, stanje, busena, olek, \
         κατασταση, סטטוס, الحالة, وضعیت, สถานะ, स्थिति",
    ),
    (Label::State, "state, stage, lifecycle, situacao, zustand, stan, состояние, стан, 状況"),
    (
        Label::Date,
        "date, created, creation date, start date, decision date, fecha, data, datum, dato, tarih, \
         дата, 日付, 日期, 날짜, 작성일",
    ),
    (
        Label::Author,
        "deciders, decision makers, author, authors, autor, autores, decisores, auteur, auteurs, \
         decideurs, entscheider, autore, автор, 作者, 決定者, 작성자",
    ),
    (
        Label::Title,
        "title, name, feature, feature name, titulo, titre, titel, titolo, タイトル, 标题, 제목",
    ),
    (
        Label::Context,
        "context, why, background, motivation, problem, problem statement, issue, contexto, \
         problema, contexte, kontext, hintergrund, contesto, kontekst, baglam, konteks, boi canh, \
         контекст, проблема, 背景, コンテキスト, 文脈, 上下文, 맥락, 배경, 컨텍스트, 문제",
    ),
    (
        Label::Decision,
        "decision, decisions, the decision, decision outcome, decision made, final decision, \
         chosen option, chosen solution, decisiones, decision tomada, decisao, decisoes, \
         resultado da decisao, resultat de la decision, entscheidung, entscheidungen, \
         ergebnis der entscheidung, decisione, besluit, beslissing, decyzja, beslut, beslutning, \
         rozhodnuti, karar, keputusan, quyet dinh, решение, рішення, 決定, 決定事項, 決定内容, 决策, \
         决定, 決策, 决策结果, 결정, 결정 사항, 결정 결과, 의사 결정",
    ),
    (
        Label::Summary,
        "proposal, what, summary, abstract, solution, proposed solution, tldr, introduction, \
         overview, resumen, resumo, resume, zusammenfassung, 概要, 摘要, 요약",
    ),
    (
        Label::Consequences,
        "consequences, rationale, implications, consecuencias, consequencias, konsequenzen, \
         conseguenze, gevolgen, konsekwencje, konsekvenser, последствия, наслідки, 結果, 影響, 后果, \
         後果, 影响, 결과",
    ),
    (Label::Options, "considered options, options considered"),
    (
        Label::Header,
        "metadata, meta, header, links, supersedes, superseded by, metadatos, metadados, \
         metadonnees, metadaten, メタデータ, 元数据",
    ),
];

/// Fields whose short value is no status.
const OTHER_FIELDS: &str = "owner owners team by review reviewer reviewers approver approvers consulted \
    informed participants stakeholders people contact driver tags tag labels keywords category \
    type kind scope area domain topic component components module service project product \
    priority impact risk confidence version id ticket issue pr story related amends extends \
    references source note see pros cons layout parent slug language lang";

/// Whether a field with a name that is not known may hold a status in a word that is not known.
pub(super) fn may_be_a_status(name: &str, value: &str) -> bool {
    let is_short = |text: &str, most| (1..=most).contains(&words(text).count());
    is_short(name, 2)
        && is_short(value, if value.ends_with('.') { 1 } else { 3 })
        && !value.contains(|c: char| c.is_numeric() || "@/[`,<".contains(c))
        && !words(name).any(|word| is_listed(OTHER_FIELDS, &word))
        // `Rejected: polling` and `Replaces: cron` are about something else.
        && opening(name, &OwnWords::new()).is_none()
        && links::side_of(name).is_none()
        && !words(value).all(|word| is_listed("no none yes true false", &word))
}

/// The letters of `name`, whatever their case and accents.
pub(super) fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphabetic()).map(folded).collect()
}

impl Label {
    /// What `name` stands for. It may be in two languages, as `상태 (Status)`, or go on, as
    /// `Context and Problem Statement`.
    pub fn of(name: &str) -> Option<Self> {
        const LONGEST: usize = 80;
        const AND: [&str; 9] = [" and ", " & ", " et ", " y ", " e ", " und ", " и ", "と", "와 "];
        static BY_NAME: LazyLock<HashMap<String, Label>> = LazyLock::new(|| {
            let named = |(label, names): (Label, &'static str)| {
                names.split(',').map(move |name| (letters(name), label))
            };
            LABELS.into_iter().flat_map(named).collect()
        });
        if name.len() > LONGEST {
            return None;
        }
        let known = |part: &str| BY_NAME.get(&letters(part)).copied();
        let first = || AND.iter().find_map(|and| known(name.split_once(and)?.0));
        name.split(['/', '(', '（']).find_map(known).or_else(first)
    }
}
