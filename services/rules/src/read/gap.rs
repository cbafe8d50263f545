//! What a reminder, alarm or one-off may leave out, and the answers that fill it in.

use niles_core::english::is_among;
use niles_core::names::{Word, leading_duration};
use niles_core::{Context, Question, Topic, Wanted};

use super::frame::marker;
use super::when::When;

/// What a sentence lacks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gap {
    When,
    Time,
    /// The half of the day.
    Half,
    Message,
}

/// The sentence that `answer` completes, if `question` was about a rule. `answer` has no opening
/// courtesy. `None` if it is no answer, but a request of its own.
pub fn completed(question: &Question, answer: &str, context: &Context) -> Option<String> {
    let (gap, before) = Gap::of(question)?;
    let split = Word::split(answer);
    let words: Vec<_> = split.iter().map(|word| word.text.as_str()).collect();
    let words = words.trim_suffix(&["please"]);
    let has = |list| words.len() <= 5 && words.iter().any(|word| is_among(word, list));
    let when = || When::new(context.now.date());
    let link = match gap {
        Gap::Half if has("morning am") || words == ["a", "m"] => {
            return Some(format!("{before} in the morning"));
        }
        Gap::Half if has("evening afternoon night tonight pm") || words == ["p", "m"] => {
            return Some(format!("{before} in the evening"));
        }
        Gap::Half => return None,
        Gap::Message if is_among(words.first()?, "to that about of") => "",
        Gap::Message => "to",
        _ if marker(words).is_some() => "",
        _ if when().take_all(words) < words.len() => return None,
        _ if when().take(words).is_some() || words.first() == Some(&"for") => "",
        _ if leading_duration(words).is_some() => "in",
        _ => "at",
    };
    Some(format!("{before} {link} {answer}"))
}

/// Whether `question` asks for a reminder's words, so that an answer is never a command for now.
pub fn awaits_message(question: &Question) -> bool {
    matches!(Gap::of(question), Some((Gap::Message, _)))
}

impl Gap {
    /// The question that asks for it, of the sentence `text`.
    pub fn question(self, text: &str) -> Question {
        let (question, link) = self.words();
        let before = format!("{} {link}", text.trim_end_matches(|c: char| !c.is_alphanumeric()));
        let wants = Wanted::Blank { before, after: String::new() };
        Question { text: question.to_owned(), topic: Some(Topic::Rules), wants }
    }

    /// The gap that `question` asks about, and the sentence that has it.
    fn of(question: &Question) -> Option<(Self, &str)> {
        let Wanted::Blank { before, .. } = &question.wants else { return None };
        let mut all = [Self::When, Self::Time, Self::Half, Self::Message].into_iter();
        let gap = all.find(|gap| gap.words().0 == question.text)?;
        let before = before.strip_suffix(gap.words().1)?.trim_end();
        (question.topic == Some(Topic::Rules)).then_some((gap, before))
    }

    /// Its question, and the word that an answer most often follows.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::When => ("When?", ""),
            Self::Time => ("At what time?", "at"),
            Self::Half => ("In the morning or the evening?", ""),
            Self::Message => ("What shall I remind you of?", "to"),
        }
    }
}
