//! One request being spoken, and the decision that it has ended.

use niles_core::Ending;
use niles_core::names::normalise;
use niles_core::speech::{MAX_REQUEST_SAMPLES, MAX_REQUEST_SECONDS};
use niles_core::wake_name::{Name, trim};

use super::company::Company;
use super::words::{first_sentence, has_news, is_exclamation};
use crate::echo::Echo;
use crate::tape::{Speech, Tape, Tick, ms};

/// The pause that ends a whole command: just longer than a breath in mid-sentence.
const SHORT_PAUSE: Tick = ms(270);
/// The pause that ends a command which only the model understands. It is less sure of an ending.
const CONSIDERED_PAUSE: Tick = ms(450);
/// The pause that ends a sentence which is not understood yet, or not safe to hurry.
const FULL_PAUSE: Tick = ms(700);
/// The pause that ends a sentence which stops in mid-phrase.
const LONG_PAUSE: Tick = ms(2000);
/// The pause after the name alone that brings the chime: longer than a comma.
const NAME_PAUSE: Tick = ms(400);
/// How much longer a pause is given while a new sound may prove to be a word.
const STIRRING: Tick = ms(350);
/// How long Niles waits for someone to begin.
const PATIENCE: Tick = ms(6000);
/// Anything shorter is a click.
const SHORTEST: Tick = ms(60);
/// The voice activity model is sure of the shortest word for this long.
const LEAST_SURE: Tick = ms(90);
/// How long before the first stage fires the name may have begun.
const PRE_ROLL: Tick = ms(1400);
/// The sound kept before the first word.
const LEAD: Tick = ms(200);
/// How much of the start may have been taken for Niles's own sound.
const HIDDEN: Tick = ms(400);
/// How long its own sound may go on reaching the microphone after it has stopped.
const ECHO: Tick = ms(500);
/// The most sound kept after the last word.
const TRAIL: Tick = ms(200);
/// The longest request.
const LONGEST: Tick = ms(1000 * MAX_REQUEST_SECONDS as i64);
/// Other talk may rise above its bar for less than this, in a loud syllable.
const OUTBURST: Tick = ms(130);
/// Beside other talk, this much speech with no new word in it is that talk.
const WORDLESS: Tick = ms(600);
/// How long talk that is as loud as the caller is searched for the end of a request.
const LONGEST_IN_TALK: Tick = ms(12_000);
/// Words after a request that change nothing about it.
const COURTESY: &str = "please thanks thank you very much ok okay";

/// Why Niles is listening.
pub(super) enum Opening {
    /// The first wake stage fired at this tick, and the second agreed.
    Name(Tick),
    /// The name came alone, and Niles chimed.
    Chime,
    /// Niles asked a question.
    Answer,
    /// A button was pressed.
    Button,
    /// The speaker went on after this had been taken as the whole request.
    Afterthought(Said),
}

/// A request that has ended.
pub(super) struct Said {
    pub text: String,
    pub speech: Speech,
    /// How long it is, with any earlier part.
    length: Tick,
}

/// What to do next.
pub(super) enum Step {
    Wait,
    Transcribe,
    /// These words are worth a second preview, which may take longer.
    Reconsider(String),
    /// This will be the reply, unless the speaker goes on.
    Expect(String),
    NameAlone,
    Ended(Said),
    TooLong,
    Nothing,
}

/// The words up to a pause.
struct Draft {
    end: Tick,
    text: String,
    ending: Ending,
    /// The likely reply, until it has been passed on.
    reply: Option<String>,
    /// Whether its second preview has been asked for.
    is_reconsidered: bool,
    /// Whether it is the name and nothing else.
    called: bool,
    /// How much speech it covers, and how much it did when its words were last new.
    length: Tick,
    settled: Tick,
    /// Whether other talk followed it, and has been left out.
    is_over: bool,
}

/// Words that are out to be previewed.
struct Reading {
    speech: Speech,
    text: String,
    /// Whether the name came before them.
    named: bool,
    /// Whether another sentence followed them, and has been left out.
    is_cut: bool,
    /// Whether the name was a sentence by itself, so that they may be anyone's.
    is_apart: bool,
}

pub(super) struct Utterance {
    opening: Opening,
    company: Company,
    /// Nothing before this belongs to it.
    from: Tick,
    /// When Niles began to listen, and fell silent.
    opened: Tick,
    /// When to stop waiting for its first word.
    deadline: Tick,
    /// The speech that is out to be transcribed.
    sent: Option<Speech>,
    /// Whether that was only the name, unless its words are a whole command.
    may_be_name: bool,
    reading: Option<Reading>,
    draft: Option<Draft>,
    /// Whether its end is known, whatever is heard next.
    closed: bool,
    too_long: bool,
}

impl Utterance {
    pub fn new(opening: Opening, company: Company, now: Tick) -> Self {
        let (from, patience) = match &opening {
            Opening::Name(at) => (at - PRE_ROLL, PATIENCE),
            Opening::Afterthought(said) => (said.speech.end, SHORT_PAUSE),
            Opening::Chime | Opening::Answer | Opening::Button => (now, PATIENCE),
        };
        let deadline = now + patience;
        Self {
            opening,
            company,
            from,
            opened: now,
            deadline,
            sent: None,
            may_be_name: false,
            reading: None,
            draft: None,
            closed: false,
            too_long: false,
        }
    }

    pub fn from(&self) -> Tick {
        self.from
    }

    pub fn company(&self) -> Company {
        self.company
    }

    /// Whether it awaits an answer and has none, so that a name too soft to be one is a new call.
    pub fn is_unanswered(&self, tape: &Tape) -> bool {
        matches!(self.opening, Opening::Answer) && self.speech(tape).is_none()
    }

    pub fn is_afterthought(&self) -> bool {
        matches!(self.opening, Opening::Afterthought(_))
    }

    pub fn is_behind_button(&self) -> bool {
        matches!(self.opening, Opening::Button)
    }

    pub fn close(&mut self) {
        self.closed = true;
    }

    /// Decides from all that is on `tape`. A gap of `first_pause` is worth a transcription.
    pub fn step(&mut self, tape: &Tape, first_pause: Tick) -> Step {
        let now = tape.now();
        let Some(speech) = self.speech(tape) else {
            return match self.opening {
                // The name was too faint to count as speech.
                Opening::Name(at) if now >= at + NAME_PAUSE => self.chime(at, now),
                _ if self.closed || now >= self.deadline => Step::Nothing,
                _ => Step::Wait,
            };
        };
        let pause = if self.closed { Tick::MAX } else { now - speech.end };
        if self.is_outburst(speech) && !matches!(self.opening, Opening::Name(_)) {
            if pause >= SHORT_PAUSE {
                self.from = speech.end;
            }
            return if self.closed { Step::Nothing } else { Step::Wait };
        }

        // It is refused only if it has words: the same length of noise is ignored.
        self.too_long |= self.length(speech) > LONGEST;
        let is_in_talk = self.company.is_as_loud();
        if is_in_talk && self.length(speech) > LONGEST_IN_TALK {
            return Step::Nothing;
        }
        let unread = speech.length - self.draft.as_ref().map_or(0, |draft| draft.length);
        let is_current = |draft: &&mut Draft| {
            draft.end >= speech.end || draft.is_over || (self.too_long && !draft.called)
        };
        let Some(draft) = self.draft.as_mut().filter(is_current) else {
            // Other talk may leave no gap.
            let is_due = pause >= first_pause
                || self.too_long
                || (self.company.is_there() && unread >= WORDLESS);
            return if is_due { Step::Transcribe } else { Step::Wait };
        };
        if self.too_long {
            return if draft.text.is_empty() { Step::Nothing } else { Step::TooLong };
        }

        // Only a whole command is short of time. Other replies are mostly to half a sentence.
        if let Some(reply) =
            draft.reply.take_if(|_| draft.ending == Ending::Whole || pause >= SHORT_PAUSE)
        {
            return Step::Expect(reply);
        }
        let is_worth_thought = draft.ending == Ending::Open && !draft.text.is_empty();
        if is_worth_thought && !draft.is_reconsidered && (SHORT_PAUSE..FULL_PAUSE).contains(&pause)
        {
            draft.is_reconsidered = true;
            return Step::Reconsider(draft.text.clone());
        }
        let short_pause = if draft.is_reconsidered { CONSIDERED_PAUSE } else { SHORT_PAUSE };
        let (text, ending, called) = (draft.text.clone(), draft.ending, draft.called);
        let is_over = draft.is_over;
        let needed = match ending {
            _ if called => NAME_PAUSE,
            // Behind a button or in talk nothing is heard after the end: there is no second chance.
            Ending::Whole if !self.is_behind_button() && !is_in_talk => short_pause,
            Ending::Whole | Ending::Open => FULL_PAUSE,
            Ending::Unfinished => LONG_PAUSE,
        };
        let is_stirring = || tape.is_stirring(speech.end, self.company.bar());
        if !is_over && (pause < needed || (pause < needed + STIRRING && is_stirring())) {
            Step::Wait
        } else if !text.is_empty() {
            Step::Ended(Said { text, speech, length: self.length(speech) })
        } else if called && !self.closed && !self.is_behind_button() {
            self.chime(speech.end, now)
        } else if self.closed || now >= self.deadline {
            Step::Nothing
        } else {
            (self.from, self.draft) = (speech.end, None);
            Step::Wait
        }
    }

    /// The sound so far, whose words are then owed to [`Utterance::read`].
    pub fn take_sound(&mut self, tape: &Tape) -> Vec<f32> {
        self.sent = self.speech(tape);
        if let Opening::Name(at) = self.opening {
            // A short sound is the name. So is the name with only a noise, or other talk, after it.
            let is_short = |s: Speech| s.end <= at + ms(100) && s.end - s.start <= ms(800);
            let rest = tape.voices(at + ms(100), self.company.bar());
            let is_idle = |rest: Speech| tape.sureness(rest) == 0 || self.is_outburst(rest);
            self.may_be_name = self.sent.is_some_and(is_short) || rest.is_some_and(is_idle);
        }
        self.sent.map(|speech| self.sound(tape, speech)).unwrap_or_default()
    }

    /// Takes the words of the sound last taken. Gives the request in them, whose preview is then
    /// owed to [`Utterance::judge`].
    pub fn read(&mut self, transcript: &str, name: &Name, echo: &Echo) -> Option<String> {
        let sent = self.sent.take()?;
        let after_name = name.strip(transcript);
        let text = match &self.opening {
            Opening::Name(at) => {
                let text = name.after_call(transcript);
                // Niles went on speaking until it knew that it had been called.
                let is_own =
                    sent.end <= self.opened + ECHO && !has_news(text, &echo.words_since(*at));
                if is_own { String::new() } else { text.to_owned() }
            }
            // It is transcribed by itself, since Whisper often stops at a sentence's first end.
            Opening::Afterthought(said) => {
                let idle = format!("{COURTESY} {}", echo.words_since(said.speech.end));
                let earlier = said.text.trim_end_matches(['.', '!', '?']);
                let goes_on = after_name.is_none() && has_news(transcript, &idle);
                if goes_on { format!("{earlier} {}", trim(transcript)) } else { String::new() }
            }
            _ => after_name.unwrap_or(trim(transcript)).to_owned(),
        };
        let first = first_sentence(&text).filter(|_| self.company.is_as_loud());
        let (is_cut, text) = (first.is_some(), first.unwrap_or(&text).to_owned());
        let named = after_name.is_some() || matches!(self.opening, Opening::Name(_));
        let is_apart = first_sentence(transcript).is_some_and(|it| name.after_call(it).is_empty());
        self.reading = Some(Reading { speech: sent, text: text.clone(), named, is_cut, is_apart });
        Some(text)
    }

    /// Takes how finished the words last read are, and their likely reply.
    pub fn judge(&mut self, ending: Ending, reply: Option<String>) {
        let Some(reading) = self.reading.take() else {
            if let Some(draft) = self.draft.as_mut().filter(|draft| draft.is_reconsidered) {
                (draft.ending, draft.reply) = (ending, reply);
            }
            return;
        };
        let Reading { speech, text, named, is_cut, is_apart } = reading;
        let Speech { end, length, .. } = speech;
        let is_in_talk = self.company.is_as_loud();
        // In talk that is as loud, a sentence with more after it needs the name right before it.
        let is_theirs = is_cut && (!named || (is_apart && ending != Ending::Whole));
        let is_blank = text.is_empty();
        let (text, ending, reply) = match ending {
            _ if is_theirs => (String::new(), Ending::Open, None),
            Ending::Open | Ending::Unfinished if self.may_be_name || is_exclamation(&text) => {
                (String::new(), Ending::Open, None)
            }
            _ => (text, ending, reply),
        };
        // Whisper follows one voice, so sound that adds no words to a request is someone else's.
        let is_same = |draft: &&mut Draft| {
            !draft.text.is_empty() && (is_blank || normalise(&text) == normalise(&draft.text))
        };
        if let Some(draft) = self.draft.as_mut().filter(is_same).filter(|_| self.company.is_there())
        {
            let has_stood =
                length >= draft.settled + WORDLESS && draft.ending != Ending::Unfinished;
            (draft.end, draft.length) = (end, length);
            draft.is_over = is_cut || (has_stood && (named || !is_in_talk));
            return;
        }
        let called = named && text.is_empty() && !self.is_afterthought() && !self.too_long;
        let is_over = is_cut && !text.is_empty();
        self.draft = Some(Draft {
            end,
            text,
            ending,
            reply,
            is_reconsidered: false,
            called,
            length,
            settled: length,
            is_over,
        });
    }

    fn chime(&mut self, name_end: Tick, now: Tick) -> Step {
        *self = Self { from: name_end, ..Self::new(Opening::Chime, self.company, now) };
        Step::NameAlone
    }

    fn speech(&self, tape: &Tape) -> Option<Speech> {
        let is_sure = |speech: &Speech| tape.sureness(*speech) >= LEAST_SURE;
        let bar = self.company.bar();
        let speech = match self.opening {
            // Someone did call, even if no louder than Niles, which has fallen silent for it.
            Opening::Name(_) => tape.voices(self.from, bar),
            // A chime is no voice, so it need not hide a word.
            Opening::Chime => tape.voices(self.from, bar).filter(is_sure),
            _ => tape.speech(self.from, bar).filter(is_sure),
        };
        speech.filter(|speech| speech.length >= SHORTEST)
    }

    fn is_outburst(&self, speech: Speech) -> bool {
        self.company.bar() > 0.0 && speech.above < OUTBURST
    }

    /// How long the request is, from its first sound after the name to its last.
    fn length(&self, speech: Speech) -> Tick {
        match &self.opening {
            Opening::Name(at) => speech.end - at,
            Opening::Afterthought(said) => said.length + speech.end - speech.start,
            _ => speech.end - speech.start,
        }
    }

    fn sound(&self, tape: &Tape, speech: Speech) -> Vec<f32> {
        let start = match self.opening {
            Opening::Afterthought(_) => tape.onset(speech, HIDDEN) - LEAD / 2,
            _ => speech.start - LEAD,
        };
        // Above a bar, speech already has its soft ending, and what follows is someone else's.
        let end = speech.end + if self.company.bar() > 0.0 { 0 } else { TRAIL };
        let mut samples = tape.samples(start.max(self.from)..end);
        // A request of the full length leaves no room for the name.
        samples.split_off(samples.len().saturating_sub(MAX_REQUEST_SAMPLES))
    }
}
