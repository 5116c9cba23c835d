//! What goes with the user's prompt: news, the files that it names, and decisions on its subject.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::context::HookContext;
use super::topics::{Topic, Topics};
use super::wording::{Frame, SIGNATURE};
use super::{Channel, Response};
use crate::activity::Surface;
use crate::conventions::Step;
use crate::{Decision, RepoPath, Result, Status};

/// A pasted log says little about the task, so only this much of a prompt is searched.
const SEARCHED_BYTES: usize = 16 << 10;
const MAX_NAMED_PATHS: usize = 40;
const MAX_RELATED: usize = 3;
const MIN_SHARED_WORDS: usize = 2;
/// Words that any request or rule may hold.
const FILLER: &str = "about add after again all also always and any are because been before being \
    but can change code could did does don each every file fix for from get had has have help her \
    here how instead into its just keep let like look make may more most much must need never new \
    not now off old one only other our out over own please rather run same see set shall should \
    some such take than thank that the their them then there these they thing this those through \
    too try under until update use used uses using very want was way were what when where which \
    while who why will with without work would yes yet you your";

impl HookContext<'_> {
    pub(super) fn prompt(
        &self,
        prompt: &str,
        named: &[RepoPath],
        is_own: bool,
    ) -> Result<Response> {
        // Some hosts hand our own reason for prolonging a turn back as a prompt.
        let is_ours = prompt.trim_start().starts_with(SIGNATURE);
        let can_inform = self.event.capabilities.has(Channel::Prompt);
        self.remembering(|state| {
            state.agent.end_batch();
            state.agent.prolonged &= is_ours;
        });
        if !is_ours {
            self.begin_turn();
        }
        if is_ours || !can_inform {
            return Ok(Response::Silent);
        }

        let touched = self.touched();
        self.close_turn(&touched);
        let touched = self.reversal_path_statuses(&touched.keys())?;
        let named = self.path_statuses(named)?;
        let related = if is_own { self.related(prompt)? } else { Vec::new() };
        let advice = if is_own { self.advice(Step::Prompt(prompt)) } else { Vec::new() };
        let answer = self.remembering(|state| {
            let mut topics = Topics::default();
            topics.add_path_statuses(&named, &state);
            for (path, path_status) in &touched {
                let is_named = named.iter().any(|(named, _)| named == path);
                for line in path_status.reversed.iter().filter(|line| state.finds_new(line)) {
                    if !is_named {
                        topics.add_reversal(path, line);
                    }
                }
            }
            topics.add_advice(&advice);
            for decision in related {
                topics.add(Topic::Related(decision));
            }
            topics.retain(|key| !state.agent.was_told(key));
            let notice = self.notice(Frame::Context, Surface::Prompt, topics)?;
            state.agent.tell(notice.keys);
            Some(Response::Inform(notice.text))
        });
        Ok(answer.outcome.unwrap_or(Response::Silent))
    }

    /// The decisions in force that share the most telling words with the prompt.
    fn related(&self, prompt: &str) -> Result<Vec<&Decision>> {
        let filler: BTreeSet<_> = words(FILLER).collect();
        let asked: BTreeSet<_> = words(searched(prompt)).filter(|w| !filler.contains(w)).collect();
        if asked.len() < MIN_SHARED_WORDS {
            return Ok(Vec::new());
        }
        let shared = |decision: &Decision| {
            let found = words(searched(&decision.text)).filter(|word| asked.contains(word));
            found.collect::<BTreeSet<_>>().len()
        };
        let in_force = self.checkout.readable_decision_set()?.with_status(Status::Active);
        let mut scored: Vec<_> = (in_force.filter(|decision| self.concerns(decision)))
            .map(|decision| (shared(decision), decision))
            .filter(|(shared, _)| *shared >= MIN_SHARED_WORDS)
            .collect();
        scored.sort_by_key(|(shared, decision)| Reverse((*shared, decision.at)));
        Ok(scored.into_iter().take(MAX_RELATED).map(|(_, decision)| decision).collect())
    }
}

fn searched(text: &str) -> &str {
    &text[..text.floor_char_boundary(SEARCHED_BYTES)]
}

/// Lower-case words of three letters or more, without a plural `s`.
fn words(text: &str) -> impl Iterator<Item = String> {
    let long = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= 3);
    long.map(|word| word.strip_suffix(['s', 'S']).unwrap_or(word).to_lowercase())
}

/// The words of a prompt that name a file or a folder, or a new file in a folder that exists.
pub(super) fn named_paths(prompt: &str, folder: &Path) -> Vec<PathBuf> {
    let words = searched(prompt).split(|c: char| c.is_whitespace() || "`\"',;".contains(c));
    let named = words.filter_map(|word| {
        let word = word.trim_start_matches(['@', '(']).trim_end_matches(['.', ':', ')', '?', '!']);
        // `src/a.ts:12:4` and `src/a.ts#L12` point into a file.
        let word = word.split('#').next()?;
        let is_position = |end: &str| end.chars().all(|c| c.is_ascii_digit() || ":-".contains(c));
        let word =
            word.split_once(':').filter(|(_, end)| is_position(end)).map_or(word, |cut| cut.0);
        let (has_folder, path) = (word.trim_start_matches('/').contains('/'), folder.join(word));
        let is_named = if has_folder {
            path.exists() || (path.extension().is_some() && path.parent()?.is_dir())
        } else {
            word.contains('.') && path.is_file()
        };
        is_named.then_some(path)
    });
    named.take(MAX_NAMED_PATHS).collect()
}
