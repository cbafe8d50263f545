//! Second thoughts: "for ten, no, fifteen minutes".
//!
//! A speaker breaks off, signals it, and says again the part that was wrong. The sentence is
//! rewritten as it was meant, so that no topic, rule or model has to know of this.

mod rewording;
mod signal;

use std::cell::Cell;

use niles_core::english::is_among;
use niles_core::names::hedge;
use niles_core::{Action, Change, Context, Understanding};

use self::rewording::{Rewording, restart, swaps};
use self::signal::Signal;
pub(crate) use self::signal::breaks_off;
use crate::Router;
use crate::courtesy::{COMMAND_VERBS, without_name};
use crate::heard::has_any;
use crate::router::{EFFORT, short_sentence};
use crate::sentence::Sentence;

/// The most second thoughts in one sentence.
const MOST_REPAIRS: usize = 2;

/// Complaints about the last turn that do not say what was meant.
pub(crate) const REJECTION: &str = "(no | sorry | oops)* (thats | that is | that was | its)?
    (the? wrong _ | not what i (asked for? | said | meant | wanted))";

impl Router {
    /// `text` without what its speaker took back in it. `None` if there is nothing such, or no
    /// telling what.
    pub fn as_meant(&self, text: &str, context: &Context) -> Option<String> {
        self.repaired(&short_sentence(text)?, context)
    }

    /// Whether `text` says that the last turn was wrong, and no more: "wrong light".
    pub fn is_rejection(&self, text: &str) -> bool {
        short_sentence(text).map(|sentence| without_name(&sentence)).is_some_and(|sentence| {
            self.rejection.matches(&sentence, &self.notation.present(&sentence)).is_some()
        })
    }

    /// The `previous` request as it was meant, if `text` corrects it: "no, the desk lamp".
    pub fn correction(&self, previous: &str, text: &str, context: &Context) -> Option<String> {
        let sentence = without_name(&short_sentence(text)?);
        let said = sentence.written(0..sentence.len());
        let whole = match sentence.words().collect::<Vec<_>>()[..] {
            ["i", "said", ..] | ["make", "it", ..] | [.., "instead"] => {
                format!("{previous}, no, {said}")
            }
            _ if signal::opens(&sentence) => format!("{previous}, {said}"),
            _ => return None,
        };
        self.as_meant(&whole, context)
    }

    pub(crate) fn repaired(&self, sentence: &Sentence, context: &Context) -> Option<String> {
        self.repair(sentence, context, MOST_REPAIRS)
    }

    fn repair(&self, sentence: &Sentence, context: &Context, most: usize) -> Option<String> {
        let signal = Signal::last_in(sentence).filter(|_| most > 0)?;
        let first = sentence.slice(0..signal.words.start);
        let earlier = self.repair(&first, context, most - 1);
        let first = earlier.as_deref().map_or(first, Sentence::new);
        let second = sentence.slice(signal.words.end..sentence.len());
        let effort = Cell::new(2 * EFFORT);
        let read = |sentence: &Sentence| self.read(sentence, context, &effort);

        if second.len() == 0 {
            // A title may end in such words.
            let is_withdrawn = signal.withdraws
                && (signal.follows_break
                    || (first.len() > 1 && read(&first).is_some_and(|it| !has_free_words(&it))));
            return is_withdrawn.then(|| "never mind".to_owned());
        }
        // "Opus 9 No. 2" is a title, and "2 no 8 screws" an item.
        if !signal.is_plain && read(sentence).is_some_and(|it| has_free_words(&it)) {
            return None;
        }
        if has_any(second.text(), "too also") || second.text().ends_with("as well ") {
            return None;
        }
        let second = self.strip(&second);
        // "She said open it, no, close it" is no command, whichever half is kept.
        let starts_afresh = starts_with_verb(&second)
            && (starts_with_verb(&self.strip(&first)) || read(&first).is_some());
        let afresh = starts_afresh.then(|| restart(&first, &second, context)).flatten();
        let swapped = swaps(&first, &second, signal.is_plain, context);

        // What was for later, or not for doing, stays so.
        let is_hedged = |text: &str| hedge(text, context.house).is_some();
        let was_hedged = is_hedged(first.text());
        let rewordings: Vec<Rewording> = (afresh.into_iter().chain(swapped))
            .filter(|rewording| !was_hedged || is_hedged(&rewording.text))
            .collect();
        let is_understood = |rewording: &&Rewording| {
            let meaning = read(&Sentence::new(&rewording.text));
            !matches!(meaning, None | Some(Understanding::Decline { .. }))
        };
        let like_for_like = || rewordings.iter().find(|rewording| rewording.is_like_for_like);
        rewordings.iter().find(is_understood).or_else(like_for_like).map(|it| it.text.clone())
    }
}

fn starts_with_verb(sentence: &Sentence) -> bool {
    sentence.words().next().is_some_and(|word| is_among(word, COMMAND_VERBS))
}

/// Whether `understanding` keeps words of the speaker's own choosing.
fn has_free_words(understanding: &Understanding) -> bool {
    let Understanding::Actions(actions) = understanding else { return false };
    actions.iter().any(|action| match action {
        Action::Control { change, .. } => matches!(change, Change::Play(_) | Change::AddItems(_)),
        _ => matches!(action, Action::Voice(_)),
    })
}
