//! The words around a request that add nothing to it: the name, courtesy, fillers and reasons.

use niles_core::english::is_among;
use niles_core::names::Word;

use crate::heard::has_any;
use crate::pattern::{Notation, Part, Pattern};
use crate::sentence::Sentence;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("niles", "niles | nials | nile | nyles | niall[s] | neil[s] | niels | nails | naills
        | nihilus"),
    ("filler", "hey | hi | hello | ok | okay | so | well | um | umm | uh | uhh | er | erm | oh | ah
        | hmm | now | kindly | just | quickly | quick | also | and | then | alright | all right
        | right | yo | excuse me | sorry | actually | maybe | perhaps | possibly | yes | yeah
        | i said | assistant | thanks | thank you | good (morning | evening | night)"),
    ("asking", "(can | could | would | will | wont | cant | couldnt) (you | u | ya | we)
        | (would | do) you mind | mind | are you able to | do you think you (can | could)
        | (i | we | ill) (want | need | would like | would love | wish) (for? you)? to
        | may i suggest (that? (we | you))? | (id | wed) (like | love) (for? you)? to | i wanna
        | (can | could) i (get | ask) you to | (i wonder | i was wondering | id appreciate it
        | it would be (great | nice)) if you (can | could | would) | is it possible (for you)? to
        | would it be possible to | be able to | lets | let us | (its | it is)? time to
        | i feel like | go ahead and? | be (so kind as | kind enough) to | be a dear and
        | do me a (favour | favor) and? | why dont (you | we) | why not | how about (you | we)?
        | you (can | may | should) | try (to | and) | help me to? | make sure (to | you)
        | be sure to"),
    ("eager", "no | wait | house | computer | can | could | go now? and? | feel free to
        | make arrangements to | is it (ok | okay) to
        | (you | ill)? really? (need[s] | want) you? to | you (must | gotta | have to | had? better)
        | i (think | guess | suggest) (you | we) (should | could)? | just | now"),
    ("verb", "turn | switch | put | set | dim | brighten | make | open | close | shut | play | pause
        | stop | start | resume | skip | mute | unmute | lower | raise | increase | decrease
        | reduce | change | lock | unlock | add | cancel | listen | hear"),
    ("done", "turned | switched | put | set | dimmed | brightened | made | opened | closed | shut
        | played | paused | stopped | started | resumed | skipped | muted | unmuted | lowered
        | raised | increased | decreased | reduced | changed | locked | unlocked | added | cancelled
        | canceled | turning | dimming | lowering | raising | opening | closing"),
    ("thanking", "for (me | us | now) | right (now | away) | now | thanks | thank you | thanks a lot
        | thank you (very | so) much | cheers | sorry | ta | kindly | quickly | real quick | immediately
        | at once | asap | straight away | (will | would | could | can) (you | ya) | ok | okay
        | if (possible | you (can | could | would | will)
        | you (dont | do not | wouldnt | would not) mind) | if (thats | its) (ok | okay | alright)
        | if you | when you (can | get (a | the) chance) | as soon as (possible | you can) | mate
        | buddy | dear | already | as well | too | also | instead | then
        | (can | could) you do (it | that) | (is | would be)
        (ideal | good | great | nice | fine | perfect | better) | starting now
        | starting right now"),
    ("quite", "(getting | got | way | much | far | a (bit | little | tad) | a little bit | so | very
        | too | really | quite | pretty | rather | kind of | kinda | awfully | still)*"),
    ("felt", "{felt: dark | dim | gloomy | bright | loud | noisy | quiet | soft | low | high | cold
        | chilly | freezing | hot | warm | stuffy | late | boring | annoying | awful | terrible
        | harsh | bad}"),
    ("remark", "(its | it is | thats | that is | this is | theyre | they are
        | {subject: (the | this | these) _ _? | music | volume | light[s] | sound} (is | are))
        <quite> <felt> (in? here | outside | out | for me | now)* | too <felt> (in? here)?
        | (im | i am | were | we are) <quite> (cold | freezing | hot | tired | sleepy | bored | home
        | back | leaving | done | reading | awake | on (the phone | a call)
        | (going | off) to (bed | sleep) | going out | trying to (sleep | read | work)) now?
        | i (cant | cannot | can not | can barely | can hardly) (hear | see)
        (it | that | this | anything | a thing | the _)? (very? well)?
        | i (dont like | do not like | hate | love | like | am tired of | am sick of) (this | that)
        (song | track | 1 | music)? | this (song | track | 1 | music) sucks
        | (its | it is)? time (for | to) (bed | sleep) | (its | it is) bedtime"),
    ("reason", "(so that? (i | we) (can | could | know) | because | cause | since) _+"),
];

const OPENING: &str = "{opening: (<niles> | miles | myles | <remark> | <asking> | <filler>)+} _+";
const CLOSING: &str = "_+ {closing: (<thanking> | <niles> | <remark>)+ <reason>? | <reason>}";
/// Words that are only a lead-in when a command follows: "no, turn it down", but "no music".
const LEAD_IN: &str = "{opening: <eager>+} <verb> _*";

/// Strips a sentence down to its request.
#[derive(Debug)]
pub struct Courtesy {
    opening: Pattern,
    lead_in: Pattern,
    closing: Pattern,
}

impl Courtesy {
    pub fn new(notation: &mut Notation) -> Self {
        let [opening, lead_in, closing] = [OPENING, LEAD_IN, CLOSING].map(|p| notation.pattern(p));
        Self { opening, lead_in, closing }
    }

    pub fn patterns(&self) -> [&Pattern; 3] {
        [&self.opening, &self.lead_in, &self.closing]
    }

    /// The byte of the source text at which `sentence` gets past its opening. Unlike
    /// [`Self::strip`], it keeps a remark, which may be what the rest is about.
    pub fn opening_end(&self, sentence: &Sentence, notation: &Notation) -> usize {
        let whole = sentence.respelt(respell);
        let slots = self.opening.matches(&whole, &notation.present(&whole)).unwrap_or_default();
        let first = match &slots[..] {
            [(_, opening)] => whole.span(opening).end,
            _ => 0,
        };
        whole.parts().get(first).map_or(0, |word| word.source.start)
    }

    /// The request in `sentence`.
    pub fn strip<'a>(&self, sentence: &Sentence<'a>, notation: &Notation) -> Sentence<'a> {
        let whole = sentence.respelt(respell);
        let present = notation.present(&whole);
        let mut request = whole.clone();
        let (mut subject, mut felt) = (Vec::new(), Vec::new());
        for pattern in self.patterns() {
            let mut kept = 0..request.len();
            for (slot, bytes) in pattern.matches(&request, &present).unwrap_or_default() {
                let words = request.span(&bytes);
                match slot {
                    "opening" => kept.start = words.end,
                    "closing" => kept.end = words.start,
                    "subject" => subject = request.parts()[words].to_vec(),
                    _ => felt = request.parts()[words].to_vec(),
                }
            }
            if kept.len() < request.len() {
                request = request.slice(kept);
            }
        }
        with_subject(request, subject, felt.first()).unwrap_or(whole)
    }
}

/// `request` with what a remark beside it was about in place of its "it", so that "it's too bright,
/// turn it down" is not about the volume. `None` if the remark names something that would be lost.
fn with_subject<'a>(
    request: Sentence<'a>,
    mut subject: Vec<Word>,
    felt: Option<&Word>,
) -> Option<Sentence<'a>> {
    let Some(pronoun) = request.words().position(|word| matches!(word, "it" | "them")) else {
        let general = "the this these room light lights music volume sound song track";
        return subject.iter().all(|word| is_among(&word.text, general)).then_some(request);
    };
    let dials = [
        ("dark dim gloomy bright harsh", "brightness"),
        ("loud noisy quiet", "volume"),
        ("cold chilly freezing hot warm stuffy", "temperature"),
    ];
    if let Some(felt) = felt
        && has_any(request.text(), "up down raise lower increase decrease reduce")
        && let Some((_, dial)) = dials.iter().find(|(words, _)| is_among(&felt.text, words))
    {
        subject.push(Word { text: (*dial).to_owned(), ..felt.clone() });
    }
    let (before, after) = request.parts().split_at(pronoun);
    Some(if subject.is_empty() {
        request
    } else {
        request.with([before, &subject, &after[1..]].concat())
    })
}

/// `sentence` without the name that it may start or end with.
pub fn without_name<'a>(sentence: &Sentence<'a>) -> Sentence<'a> {
    let is_name = |word: Option<&str>| matches!(word, Some("niles" | "miles" | "nials" | "nile"));
    let start = usize::from(is_name(sentence.words().next()) && sentence.len() > 1);
    let end = usize::from(is_name(sentence.words().next_back()) && sentence.len() > start + 1);
    sentence.slice(start..sentence.len() - end)
}

/// The plain form of a word that follows `before`, where that differs.
fn respell(before: &str, word: &str) -> Option<&'static str> {
    let is_first = matches!(before, "" | "niles");
    let is_gerund = matches!(before, "mind" | "try" | "about" | "like") && word.ends_with("ing");
    Some(match word {
        "please" | "pls" | "plz" | "um" | "uh" | "erm" => "",
        "turnoff" => "turn off",
        "turnon" => "turn on",
        "switchoff" => "switch off",
        "shutoff" => "shut off",
        "shutdown" => "shut down",
        "setup" => "set up",
        "wat" => "what",
        // Whisper's usual slips at the start of a command.
        "turned" if is_first => "turn",
        "clothes" if is_first => "close",
        "paws" if is_first => "pause",
        "the" if before == "the" => "",
        "gimme" => "give me",
        "of" if matches!(before, "turn" | "switch" | "shut") => "off",
        _ if is_gerund => verb_of(word)?,
        _ => return None,
    })
}

/// The command verb of which `word` is a form: "dimming", "closed".
pub fn verb_of(word: &str) -> Option<&'static str> {
    let root = word.strip_suffix("ing").or_else(|| word.strip_suffix("ed"));
    let root = if word == "made" { "make" } else { root? };
    COMMAND_VERBS.split_ascii_whitespace().find(|verb| {
        let doubled = root.strip_prefix(verb).is_some_and(|extra| verb.ends_with(extra));
        doubled || verb.strip_suffix('e') == Some(root)
    })
}

/// The verbs that commands start with.
pub const COMMAND_VERBS: &str = "turn switch put set dim brighten make open close shut play pause
    stop start resume skip mute unmute lower raise increase decrease reduce change lock unlock add
    remove cancel listen activate tell draw toggle";
