//! The way into Tier 0.

use std::cell::Cell;

use niles_core::english::is_among;
use niles_core::names::{Hedge, hedge, kinds_for, named_exactly, resolve, sounds_alike};
use niles_core::{Action, Change, Context, OwnAction, Playback, Understanding, Wanted};

use crate::answer::Answers;
use crate::courtesy::{self, COMMAND_VERBS, Courtesy, without_name};
use crate::grammar::{Grammar, first_sure};
use crate::heard::Meaning;
use crate::pattern::{Notation, Pattern};
use crate::repair::REJECTION;
use crate::sentence::Sentence;
use crate::topics;
use crate::word_order::WordOrder;

/// The longest sentence that the grammar is tried on, in words.
const MOST_WORDS: usize = 48;
/// The same in bytes, for words of unnatural length.
const MOST_BYTES: usize = 320;
/// How many words, over all the ways in which one sentence is split and reworded, the grammar is
/// tried on. Five ordinary commands in a row take half of it. It bounds the time of a turn.
pub(crate) const EFFORT: usize = 80;
/// The most words in one command.
const LONGEST_COMMAND: usize = 28;
const LONGEST_FOLLOW_UP: usize = 8;
/// The most answers to a question that can each carry another command along.
const MOST_CHOICES: usize = 24;

/// Words that start a question, after which nothing may change.
const QUESTION_WORDS: &str = "is are was were am did does has what whats which who whos why how
    hows where wheres should any";
/// Words that a slip of the finger or the ear is mended to, beside the command verbs.
const KEY_WORDS: &str = "timer minutes seconds hours percent degrees volume brightness temperature
    weather forecast louder quieter brighter dimmer warmer cooler previous next what off down
    tomorrow today colour halfway song track music lights";

/// Understands sentences by the grammar.
#[derive(Debug)]
pub struct Router {
    pub(crate) notation: Notation,
    pub(crate) answers: Answers,
    pub(crate) rejection: Pattern,
    courtesy: Courtesy,
    word_order: WordOrder,
    requests: Grammar,
    follow_ups: Grammar,
}

impl Router {
    /// Reads the grammar. Each pattern is compiled when it is first needed.
    pub fn new() -> Self {
        let parts = topics::PARTS.iter().copied().chain([courtesy::PARTS]);
        let mut notation = Notation::new(parts.flatten().copied());
        Self {
            answers: Answers::new(&mut notation),
            rejection: notation.pattern(REJECTION),
            courtesy: Courtesy::new(&mut notation),
            word_order: WordOrder::new(&mut notation),
            requests: Grammar::new(topics::REQUESTS, &mut notation),
            follow_ups: Grammar::new(topics::FOLLOW_UPS, &mut notation),
            notation,
        }
    }

    /// Compiles every pattern now, so that no later turn has to.
    pub fn warm(&self) {
        let rules = self.requests.patterns().chain(self.follow_ups.patterns());
        let rules = rules.chain(self.word_order.patterns()).chain([&self.rejection]);
        for pattern in rules.chain(self.courtesy.patterns()).chain(self.answers.patterns()) {
            pattern.engine();
        }
    }

    /// What `text` asks for. `None` leaves it to Tier 1, as does any command that is conditional,
    /// postponed or negated.
    pub fn understand(&self, text: &str, context: &Context) -> Option<Understanding> {
        let sentence = short_sentence(text)?;
        let meant = self.repaired(&sentence, context);
        let sentence = meant.as_deref().map_or(sentence, Sentence::new);
        let understanding = self.read(&sentence, context, &Cell::new(EFFORT))?;
        if is_harmless(&understanding) {
            return Some(understanding);
        }
        match hedge(sentence.source(), context.house) {
            None => Some(understanding),
            Some(Hedge::Conditional) => None,
            // The words of an item are only written down: "add 'call Mum tomorrow' to my list".
            Some(_) => {
                let is_framed = self.strip(&sentence).words().next_back() == Some("list");
                (is_framed && only_lists(&understanding)).then_some(understanding)
            }
        }
    }

    /// `text` as it was written, less the name, fillers and courtesy that it opens with.
    pub fn without_opening<'a>(&self, text: &'a str) -> &'a str {
        let sentence = Sentence::new(text);
        let start = sentence.slice(0..sentence.len().min(MOST_WORDS / 2));
        &text[self.courtesy.opening_end(&start, &self.notation)..]
    }

    pub(crate) fn strip<'a>(&self, sentence: &Sentence<'a>) -> Sentence<'a> {
        self.courtesy.strip(sentence, &self.notation)
    }

    /// Reads one command or several, as far as `effort` goes.
    pub(crate) fn read(
        &self,
        sentence: &Sentence,
        context: &Context,
        effort: &Cell<usize>,
    ) -> Meaning {
        let request = self.strip(sentence);
        let words: Vec<&str> = request.words().collect();
        let joined = (1..words.len()).find_map(|at| {
            // "Spot 1 and 2" and "an hour and 20" are not two commands.
            let is_spoken = matches!(words[at], "and" | "then")
                && words[at - 1] != "and"
                && !words[at + 1..].iter().all(|word| word.parse::<f64>().is_ok());
            // Whisper may put a comma before a name, and a name may start like a command.
            let starts_name = |end: usize| {
                named_exactly(&words[at..end].join(" "), context.house).next().is_some()
            };
            let is_written = request.breaks_before(at)
                && is_among(words[at], COMMAND_VERBS)
                && !is_among(words[at - 1], "and then")
                && !(at + 2..=words.len().min(at + 4)).any(starts_name);
            let is_joint = (is_spoken || is_written) && effort.get() > 0;
            is_joint.then(|| self.read_two(&request, at, is_spoken, context, effort))?
        });
        joined.or_else(|| self.read_one(sentence, &request, context, effort))
    }

    /// Reads the commands before and after the word at `at`. The second may say "it".
    fn read_two(
        &self,
        sentence: &Sentence,
        at: usize,
        is_spoken: bool,
        context: &Context,
        effort: &Cell<usize>,
    ) -> Meaning {
        let (left, right) = (sentence.slice(0..at), sentence.slice(at..sentence.len()));
        // Without its "and", "and the hall too" is no follow-up.
        let right = self.strip(&right);
        // In "turn off the TV and the music", what follows is more of the first command's list.
        if resolve(right.text(), kinds_for(&Change::Toggle), context).exists() {
            return None;
        }
        let first = self.read_one(&left, &self.strip(&left), context, effort)?;
        let last = match &first {
            Understanding::Actions(actions) => actions,
            // A comma is too weak a sign that half a command is all of one.
            _ if is_spoken => context.last,
            _ => return None,
        };

        let second = self.read(&right, &Context { last, ..*context }, effort)?;
        join(first, second, &left, &right)
    }

    /// Reads one command, of which `request` is the part inside its courtesy.
    fn read_one(
        &self,
        sentence: &Sentence,
        request: &Sentence,
        context: &Context,
        effort: &Cell<usize>,
    ) -> Meaning {
        if request.len() > LONGEST_COMMAND {
            return None;
        }
        let by = |grammar: &Grammar, sentence: &Sentence| {
            let left = effort.get().checked_sub(sentence.len());
            effort.set(left.unwrap_or(0));
            let meaning = left.and_then(|_| grammar.read(sentence, &self.notation, context))?;
            let is_question = is_among(sentence.words().next()?, QUESTION_WORDS)
                && sentence.words().nth(1) != Some("about")
                && !matches!(&*sentence.written(0..1).to_lowercase(), "we're" | "we’re");
            let is_refusal = matches!(meaning, Understanding::Decline { .. });
            (!is_question || is_refusal || is_harmless(&meaning)).then_some(meaning)
        };
        let follow_up = |sentence: &Sentence| {
            let may_follow = !context.last.is_empty() && sentence.len() <= LONGEST_FOLLOW_UP;
            may_follow.then(|| by(&self.follow_ups, sentence))?
        };
        // Courtesy can also be the request ("thank you"), or part of a name.
        let whole = Some(without_name(sentence)).filter(|whole| whole.text() != request.text());
        let reordered = || self.word_order.usual(request, &self.notation, context.house);
        let attempts: [&dyn Fn() -> Meaning; 6] = [
            &|| follow_up(request),
            &|| by(&self.requests, request),
            &|| by(&self.requests, whole.as_ref()?),
            &|| follow_up(whole.as_ref()?),
            &|| by(&self.requests, &reordered()?),
            &|| by(&self.requests, &self.mended(request)?),
        ];
        first_sure(attempts.iter().take_while(|_| effort.get() > 0).map(|attempt| attempt()))
    }

    /// `sentence` with its misspelt or misheard command words mended, if it has any.
    fn mended<'a>(&self, sentence: &Sentence<'a>) -> Option<Sentence<'a>> {
        let mended = sentence.respelt(|_, word| {
            let mut keys =
                [COMMAND_VERBS, KEY_WORDS].into_iter().flat_map(str::split_ascii_whitespace);
            let is_like = |key: &&str| key.get(..1) == word.get(..1) && sounds_alike(key, word);
            let is_word =
                self.notation.knows(word) || self.notation.knows(word.trim_end_matches('s'));
            if is_word { None } else { keys.find(is_like) }
        });
        (sentence.len() > 1 && mended.text() != sentence.text()).then_some(mended)
    }
}

impl Default for Router {
    fn default() -> Self {
        Self::new()
    }
}

/// `text` as a sentence, unless it is empty or too long to be a command.
pub(crate) fn short_sentence(text: &str) -> Option<Sentence<'_>> {
    let sentence = Sentence::new(text);
    ((1..=MOST_WORDS).contains(&sentence.len()) && sentence.text().len() <= MOST_BYTES)
        .then_some(sentence)
}

/// Two commands as one. Neither is carried out until both can be.
fn join(first: Understanding, second: Understanding, left: &Sentence, right: &Sentence) -> Meaning {
    use Understanding::{Actions, Decline, Question};
    let both = |mut first: Vec<Action>, second: &[Action]| {
        // "Stop that, then next track" does not mean it to stay stopped.
        if let (
            [.., Action::Control { change: Change::Playback(Playback::Pause), target }],
            [Action::Control { change: Change::Playback(Playback::Next), target: next }, ..],
        ) = (&first[..], second)
            && target == next
        {
            first.pop();
        }
        first.extend_from_slice(second);
        // "Skip it, then next track" asks for one thing twice.
        first.dedup();
        // In "no, turn it down", the first part drops nothing.
        if first.len() > 1 {
            first.retain(|action| *action != Action::Own(OwnAction::NeverMind));
        }
        first
    };
    let (mut question, before, after) = match (first, second) {
        (Actions(first), Actions(second)) => return Some(Actions(both(first, &second))),
        (refusal @ Decline { .. }, _) | (_, refusal @ Decline { .. }) => return Some(refusal),
        (Actions(first), Question(question)) => (question, first, Vec::new()),
        (Question(question), Actions(second)) => (question, Vec::new(), second),
        (Question(_), Question(_)) => return None,
    };
    let surround = |own: &mut Vec<Action>| *own = both(both(before.clone(), own), &after);
    match &mut question.wants {
        Wanted::Yes(actions) => surround(actions),
        Wanted::Choice(choices) if choices.len() > MOST_CHOICES => return None,
        Wanted::Choice(choices) => choices.iter_mut().for_each(|c| surround(&mut c.actions)),
        Wanted::Blank { before: start, .. } if after.is_empty() => {
            *start = format!("{} and {start}", left.written(0..left.len()));
        }
        Wanted::Blank { after: end, .. } => {
            *end = format!("{end} and {}", right.written(0..right.len()));
        }
    }
    Some(Question(question))
}

/// Whether `understanding` only finds things out, now or once its question is answered.
fn is_harmless(understanding: &Understanding) -> bool {
    match understanding {
        Understanding::Actions(actions) => actions.iter().all(Action::only_reads),
        Understanding::Question(question) => match &question.wants {
            Wanted::Yes(actions) => actions.iter().all(Action::only_reads),
            Wanted::Choice(choices) => {
                choices.iter().flat_map(|c| &c.actions).all(Action::only_reads)
            }
            Wanted::Blank { .. } => false,
        },
        Understanding::Decline { .. } => false,
    }
}

fn only_lists(understanding: &Understanding) -> bool {
    let adds =
        |action: &Action| matches!(action, Action::Control { change: Change::AddItems(_), .. });
    matches!(understanding, Understanding::Actions(actions) if actions.iter().all(adds))
}
