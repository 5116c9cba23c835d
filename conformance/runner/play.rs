//! Plays one scenario: sends each answer's payloads in the host's order, and judges the replies.

use super::description::{Action, Kind, event_of};
use super::payload::Call;
use super::replies::{Meaning, Reply};
use super::report::{Case, Exchange, Verdict};
use super::scenario::{Actor, Answer, Scenario, Step, Variant, Wire};
use super::stage::{Stage, expand};
use super::{Error, Suite};
use crate::sandbox::process;

pub struct Play<'a> {
    suite: &'a Suite<'a>,
    stage: Stage,
    /// The kind of action that the variant stands in for.
    each: Option<(Kind, Variant<'a>)>,
    calls_made: usize,
    exchanges: Vec<Exchange>,
}

/// Why a scenario ended early.
enum Halt {
    /// The shim is at fault.
    Failed(String),
    Error(Error),
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.into())
    }
}

/// The replies to all payloads of one call.
#[derive(Default)]
struct Replies(Vec<Reply>);

impl Replies {
    /// What they come to. A refusal outweighs any context.
    fn meaning(&self) -> Meaning {
        let mut by_weight =
            [Meaning::Interrupt, Meaning::Ask, Meaning::Continue, Meaning::Inform].into_iter();
        let was_given = |meaning: &Meaning| self.0.iter().any(|reply| reply.means == *meaning);
        by_weight.find(was_given).unwrap_or(Meaning::Silent)
    }

    fn refuse(&self) -> bool {
        self.meaning() == Meaning::Interrupt
    }

    fn include(&self, text: &str) -> bool {
        self.0.iter().any(|reply| reply.means == self.meaning() && reply.text.contains(text))
    }
}

impl<'a> Play<'a> {
    pub fn run(
        suite: &'a Suite<'a>,
        scenario: &'static Scenario,
        variant: Option<Variant<'a>>,
    ) -> Result<Case, Error> {
        let stage = Stage::build(suite, scenario, variant)?;
        let each = scenario.each.zip(variant);
        let mut play = Self { suite, stage, each, calls_made: 0, exchanges: Vec::new() };
        let (verdict, reason) = match play.steps(scenario) {
            Ok(()) => (Verdict::Passed, None),
            Err(Halt::Failed(reason)) => (Verdict::Failed, Some(reason)),
            Err(Halt::Error(error)) => return Err(error),
        };
        Ok(Case {
            scenario: &scenario.name,
            about: &scenario.about,
            variant: variant.map(|variant| variant.name()),
            verdict,
            reason,
            calls: play.exchanges,
        })
    }

    fn steps(&mut self, scenario: &'a Scenario) -> Result<(), Halt> {
        if scenario.each != Some(Kind::Start) {
            self.announce(Kind::Start, Actor::Agent)?;
            self.stage.let_the_model_think();
        }
        for (index, step) in scenario.steps.iter().enumerate() {
            match step {
                Step::Person { person } => self.stage.apply(*person)?,
                Step::Agent(answer) => {
                    for round in 1..=answer.times.unwrap_or(1) {
                        let replies = self.answer(answer, round)?;
                        judge(answer, &replies).map_err(|fault| {
                            Halt::Failed(format!("step {} ({}): {fault}", index + 1, answer.kind))
                        })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Every call is announced before any of them runs, as a model issues them all at once.
    fn answer(&mut self, answer: &'a Answer, round: usize) -> Result<Vec<Replies>, Halt> {
        let calls = self.calls_of(answer, round);
        let mut replies = Vec::new();
        for call in &calls {
            if call.position > 0 {
                self.stage.wait(answer.pause);
            }
            replies.push(self.send(call, &call.action.send, answer.input)?);
        }
        for (call, replies) in calls.iter().zip(&mut replies) {
            let follow_up = if replies.refuse() {
                &call.action.if_refused
            } else {
                self.carry_out(answer, call)?;
                &call.action.then
            };
            if answer.input == Wire::Intact {
                replies.0.extend(self.send(call, follow_up, Wire::Intact)?.0);
            }
        }
        if matches!(answer.kind, Kind::Read | Kind::Edit | Kind::Shell) {
            let at_the_end = self.announce(Kind::EndOfAnswer, calls[0].by)?;
            replies[0].0.extend(at_the_end.0);
        }
        self.stage.let_the_model_think();
        Ok(replies)
    }

    fn calls_of(&mut self, answer: &'a Answer, round: usize) -> Vec<Call<'a>> {
        let action = match self.each {
            Some((kind, variant)) if kind == answer.kind => variant.action,
            _ => &self.suite.host.actions(answer.kind)[0],
        };
        let text = answer.text.as_deref();
        let answered_at = self.stage.sandbox.now();
        let call = |position: usize| Call {
            file: answer.files.get(position).map(|file| file.replace("{{n}}", &round.to_string())),
            text,
            writes: answer.writes.as_deref(),
            answered_at,
            position,
            ..self.call(action, answer.by)
        };
        (0..answer.files.len().max(1)).map(call).collect()
    }

    fn call(&mut self, action: &'a Action, by: Actor) -> Call<'a> {
        self.calls_made += 1;
        let by = if action.by_subagent { Actor::Subagent } else { by };
        let (answered_at, number) = (self.stage.sandbox.now(), self.calls_made);
        Call { action, by, file: None, text: None, writes: None, answered_at, number, position: 0 }
    }

    fn carry_out(&self, answer: &Answer, call: &Call) -> std::io::Result<()> {
        let changed = match (answer.kind, &call.file) {
            (Kind::Edit, Some(file)) => std::slice::from_ref(file),
            (Kind::Edit, None) => &call.action.files,
            _ => &answer.changes,
        };
        changed.iter().try_for_each(|file| self.stage.change_file(file, answer.writes.as_deref()))
    }

    /// Sends an event that scenarios do not spell out, if the host has it.
    fn announce(&mut self, kind: Kind, by: Actor) -> Result<Replies, Halt> {
        let Some(action) = self.suite.host.actions(kind).first() else {
            return Ok(Replies::default());
        };
        let call = self.call(action, by);
        self.send(&call, &action.send, Wire::Intact)
    }

    fn send(&mut self, call: &Call, payloads: &[String], wire: Wire) -> Result<Replies, Halt> {
        let mut replies = Replies::default();
        for payload in payloads {
            let given = self.exchange(call, payload, wire)?;
            if given.iter().filter(|reply| reply.text.contains(&expand("{{old}}"))).count() > 1 {
                return Err(Halt::Failed("two hooks told the agent the same thing".into()));
            }
            replies.0.extend(given);
            if replies.refuse() {
                break;
            }
        }
        Ok(replies)
    }

    /// Hands one payload to each program.
    fn exchange(&mut self, call: &Call, payload: &str, wire: Wire) -> Result<Vec<Reply>, Halt> {
        let (Suite { host, programs, timeout, .. }, stage) = (self.suite, &self.stage);
        let fill = |text: &String| stage.fill(text).replace("{{event}}", event_of(payload));
        let ask = |program: &std::path::PathBuf| {
            let mut command = stage.sandbox.command(program);
            command.current_dir(&stage.checkout).args(host.arguments.iter().map(fill));
            command.envs(host.environment.iter().map(|(name, value)| (name, fill(value))));
            let mut output =
                process::call(command, call.input(host, stage, payload, wire), *timeout).map_err(
                    |source| Halt::Error(Error::Start { program: program.clone(), source }),
                )?;
            let reply = host.read_reply(event_of(payload), &output);
            output.stdout = stage.mask(&output.stdout);
            output.stderr = stage.mask(&output.stderr);
            self.exchanges.push(Exchange { payload: payload.to_owned(), output });
            reply.map_err(Halt::Failed)
        };
        programs.iter().map(ask).collect()
    }
}

fn judge(answer: &Answer, calls: &[Replies]) -> Result<(), String> {
    let is_wrong =
        |meaning: &Meaning| !answer.expect.is_empty() && !answer.expect.contains(meaning);
    if let Some(found) = calls.iter().map(Replies::meaning).find(is_wrong) {
        let expected: Vec<String> = answer.expect.iter().map(ToString::to_string).collect();
        return Err(format!("the shim should {}, not {found}", expected.join(" or ")));
    }
    let mut texts = answer.hears.iter().map(|text| expand(text));
    match texts.find(|text| !calls.iter().any(|replies| replies.include(text))) {
        Some(text) => Err(format!("the model should see \"{text}\"")),
        None => Ok(()),
    }
}
