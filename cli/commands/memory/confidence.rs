use forewarn_formats::memory::{Adjustment, Confidence};

use crate::commands::formats::one_of;
use crate::ui::{BOLD, DIM, Lines, PLAIN, Render};

/// Work out a confidence level, and what an agent does at it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn memory confidence 85 tested reversible
  forewarn memory confidence 90 security --trigger")]
pub struct Args {
    /// How sure you are, in percent
    #[arg(value_parser = percentage)]
    base: u8,
    /// What is true of the action
    #[arg(ignore_case = true, value_delimiter = ',', value_parser = one_of(&Adjustment::ALL, |one| one.name))]
    adjustments: Vec<Adjustment>,
    /// A stop trigger applies, which outranks the score
    #[arg(long)]
    trigger: bool,
}

fn percentage(text: &str) -> Result<u8, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|&number| number <= 100).ok_or("give a whole number from 0 to 100")
}

impl Args {
    pub fn answer(&self) -> Confidence {
        Confidence::of(self.base, &self.adjustments, self.trigger)
    }
}

impl Render for Confidence {
    fn render(&self, out: &mut Lines) {
        let level = format!("{} {} ({}%)", self.level.signal, self.level.name, self.score);
        out.spans(&[(BOLD, &level), (PLAIN, ": "), (PLAIN, self.level.behaviour)]);
        if !self.adjustments.is_empty() {
            let terms = self.adjustments.iter().map(|one| format!("{:+} {}", one.points, one.name));
            out.styled(DIM, format!("  {}, {}", self.base, terms.collect::<Vec<_>>().join(", ")));
        }
    }
}
