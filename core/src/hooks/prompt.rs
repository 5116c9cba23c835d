//! What goes with the user's prompt: news, the files that it names, and decisions on its subject.

use std::path::{Path, PathBuf};

use super::context::HookContext;
use super::topics::{Topic, Topics};
use super::wording::{Frame, SIGNATURE};
use super::{Channel, Response};
use crate::activity::Surface;
use crate::advice::Step;
use crate::{Decision, RepoPath, Result, analysis};

/// A pasted log says little about the task, so only this much of a prompt is searched.
const SEARCHED_BYTES: usize = 16 << 10;
const MAX_NAMED_PATHS: usize = 40;
const MAX_ON_THE_SUBJECT: usize = 3;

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
        let related = self.related_to(&[named]);
        let named = self.path_statuses(named)?;
        let by_words = if is_own { self.on_the_subject(prompt)? } else { Vec::new() };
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
            topics.add_related(&related, &state);
            for decision in by_words {
                topics.add(Topic::Related(decision));
            }
            topics.retain(|key| !state.agent.was_told(key));
            let notice = self.notice(Frame::Context, Surface::Prompt, topics)?;
            state.agent.tell(notice.keys);
            Some(Response::Inform(notice.text))
        });
        Ok(answer.outcome.unwrap_or(Response::Silent))
    }

    fn on_the_subject(&self, prompt: &str) -> Result<Vec<&Decision>> {
        let found = analysis::for_prompt(self.checkout, searched(prompt))?.into_iter();
        Ok(found.filter(|one| self.concerns(one)).take(MAX_ON_THE_SUBJECT).collect())
    }
}

fn searched(text: &str) -> &str {
    &text[..text.floor_char_boundary(SEARCHED_BYTES)]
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
