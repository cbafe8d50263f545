//! Working a player: pause, skip, volume, mute, and what is playing. What to play is in `play`.

use niles_core::names::{Resolution, default_scope, is_pronoun};
use niles_core::{Action, Attribute, Change, Inquiry, Kind, OwnAction, Playback, Understanding};

use super::{levels, play, timers};
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, has_any, inspect, without, without_dummy};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("track", "song[s] | track[s] | tune | 1 | episode | video | music | item | piece | title
        | chapter | number | station | channel"),
    ("this_track", "(this | the | that | my | a)? (current | currently playing | playing | present)?
        <track> (thats playing | that is playing | playing)? | this | it | that"),
    ("in_list", "(in | on | of | from) (the | this | my)?
        (playlist | play list | list | queue | album)"),
    ("on_player", "<in_list>? {target: (on | in | at | for | from | with) _+ | upstairs | downstairs
        | here | everywhere}?"),
    ("move", "go | move | skip | jump | switch | change | advance | flip | get | fast forward | head
        | return | swipe | proceed | turn | continue"),
    ("go_to", "<move> <this_track>? (on | ahead | forward | back | over)? (to | onto)?
        | play me? | put on | start playing? | (can i)? (hear | listen to) | hit | press | <want>"),
    ("near_next", "i | im | am | ready | its | it | is | time | for | the | to | on | put | start
        | begin | get | me | us | take | forward | bring | up | cue | queue | select | load | go
        | give | try | do | listen | hear | play | playing | played | have | want | need"),
    ("sound", "<the>? (sound[s] | audio | volume | noise)"),
    ("music", "<the>? (music | radio | song[s] | tunes | playback | podcast | playlist | track)"),
    ("song_word", "what[s] | which | who[s] | is | are | was | the | this | that | it | its
        | name[d] | title | of | called | i | am | im | we | were | you | youre | to | on | by | me
        | tell | do | does | know | now | right | current[ly] | being | played | playing | listening
        | hearing | song[s] | track | tune | music | artist | singer | band | album | from | sings
        | sang | singing | performs | performing | at | moment | identify | radio | station | 1 | in
        | background | and | a | kind | here | about | info | information | give | let"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(what_is_playing, &[
        "<tell>? (what[s] | which | who[s] | whose | name | identify | song | current | now | title
            | artist | the) <song_word>* <on_player>",
        "<tell> (this | about) <song_word>+",
        "<tell>? (what is | whats) on {target} <at_present>?",
        "<tell>? what (is | are) {target} <at_present>? playing <at_present>?",
    ]),
    rule(skip_several, &[
        "(skip | (go | skip | jump) (ahead | forward | back)) {count: #} (songs | tracks) <on_player>",
    ]),
    rule(|heard| transport(heard, Playback::Next), &[
        "(<go_to>)? (the | a | some)? (next | following) <track>? up? <on_player>",
        "<near_next>* next (song | track | tune) <near_next>*
            | play (whatever is | whats | what is) next",
        "(skip | pass) (over | past | ahead | forward)? (<this_track> | 1 <track>)?
            (ahead | forward)? <on_player>",
        "skip {target}",
        "(change | switch) ((this | the | that)? current? (song[s] | track[s] | tune | music))
            <on_player>",
        "(<go_to>) (another | a (different | new) | some other) (song | track | tune) <on_player>",
        "(<go_to>) the (song | track) after this 1? | play something else
            | (go | move | jump) (forward | ahead) (a | 1) <track> <on_player>",
        "<move> {target} (on | ahead | forward)? to the? next <track>?
            | {target} (next <track>? | skip)",
    ]),
    rule(|heard| transport(heard, Playback::Previous), &[
        "(<go_to> | back to | replay | repeat | rewind to)? (the | that)?
            (previous | prior | last | preceding) (played | playing)? <track> again? <on_player>
            again?",
        "(<go_to>)? the? previous <on_player>",
        "(go | skip | jump | move) back (a | 1)? <track>? <on_player> | back (a | 1) <track>",
        "(<go_to>) the <track> before (this | that)? 1? <on_player>",
        "replay <this_track>? <on_player> | replay {target} | {target} replay",
        "<move> {target} back? to the? (previous | last) <track>
            | {target} (previous <track>? | go back)",
    ]),
    rule(|heard| transport(heard, Playback::Pause), &[
        "(pause | (hit | press) pause) (playing | playback)? {target}?
            (for a (moment | second | sec | bit))?",
        "(stop | quit | cease) playing {target}?",
        "(stop | halt | end | kill | cut | hold | suspend | (turn | switch | shut) off | no more
            | enough) (<music> | <this_track>) playing? <on_player>",
        "(turn | switch | shut | <want>)? <music> <be> (off | stop) <on_player>",
        "put {target} on (pause | hold) | {target} pause",
    ]),
    rule(resume, &[
        "(resume | unpause | un pause) (playing | playback)? {target}?",
        "(continue | keep | carry on | go on) (playing {target}? | with? {target: <music> _*})",
        "continue {target}? | (hit | press) play | {target} (resume | unpause | play)",
    ]),
    rule(|heard| heard.change(players(heard, &heard.get("target")), Change::Mute(false)), &[
        "(unmute | un mute | unsilence) {target}? | {target} (unmute | un mute)",
        "((turn | switch | put) back? on | restore | bring back | enable) <sound> again?
            <on_player>",
        "(turn | switch | put | bring | <want>)? <sound> (back on? | on) again? <on_player>",
        "take {target} off of? mute | (turn | switch | take) off the? mute <on_player>
            | (turn | switch)? mute off | (cancel | end | stop) (mute | muting)",
    ]),
    rule(mute, &[
        "(mute | silence) {target}? | {target} mute",
        "((turn | switch | shut) off | kill | cut | disable | stop | no | no more) all? <sound>
            <on_player>",
        "(turn | switch | shut | <want>)? all? <sound> <be> off <on_player>",
        "(turn | switch | shut) off {target} (sound | volume | audio)
            | (turn | switch)? {target} (sound | volume | audio) off",
        "(<set> | <want> | go | keep) {target}? (on | to | in | into)? (mute[d] | silent | silence)
            mode? <on_player>",
        "(turn on | activate | enable) the? mute <on_player> | mute on",
        "(be | keep | stay)? (quiet | silent) | hush | shush | shh | shut up",
    ]),
    rule(|heard| levels::turn(heard, Some(Kind::Media)), &[
        "<subject> ({up: louder | more loud[ly] | loud}
            | {down: quieter | more quiet[ly] | less loud[ly] | not so loud}) <how>",
        "({down: quiet | quieten | hush} down? | {up: blast | crank}) {target}? down? <how>",
        "(<set> | <want>)? <the>? <much>* ({up: louder} | {down: quieter | softer})
            {target: music | sound | volume} <how>",
        "(its | it is | thats | that is | this is | {target} (is | are))? <quite> too
            ({down: loud | noisy} | {up: quiet}) {target: in _+ | here}? (for me)?",
        "i (cant | cannot | can barely | can hardly) {up: hear}
            {target: it | the (music | tv | radio)}",
        "{target: _* (music | volume | sound)} is <quite> too ({down: high} | {up: low | soft})",
    ]),
    rule(softer, &["<subject> {down: softer | more softly} <how>"]),
];

/// The most tracks that one request skips.
const MOST_SKIPPED: usize = 10;

/// Words for what a player plays, which beside a player's name add nothing.
const WHAT_PLAYS: &str = "music sound sounds audio song songs track playback playing tune tunes
    podcast audiobook playlist current currently video movie show film episode volume noise master
    bluetooth";

/// The players that `target` names. With none named, it is the one that can be heard.
pub fn players(heard: &Heard, target: &str) -> Resolution {
    let bare = without(without_dummy(target), WHAT_PLAYS);
    match bare.as_str() {
        "all" | "everything" => heard.resolve("all players", &[Kind::Media]),
        _ if bare.is_empty() || is_pronoun(&bare) => {
            let last = heard.resolve("it", &[Kind::Media]);
            let is_meant = last.exists() && (target.is_empty() || is_pronoun(target));
            if is_meant { last } else { default_scope(Kind::Media, heard.context) }
        }
        _ => match heard.resolve(&bare, &[Kind::Media]) {
            Resolution::Unknown if bare != target => heard.resolve(target, &[Kind::Media]),
            found => found,
        },
    }
}

fn skip_several(heard: &Heard) -> Meaning {
    let count = heard.get("count").parse().ok().filter(|n| (1..=MOST_SKIPPED).contains(n))?;
    let way = if heard.says("back") { Playback::Previous } else { Playback::Next };
    match transport(heard, way)? {
        Understanding::Actions(once) => Some(Understanding::Actions(vec![once; count].concat())),
        _ => None,
    }
}

fn transport(heard: &Heard, playback: Playback) -> Meaning {
    let target = heard.get("target");
    // "Pause it" may be about a timer or the vacuum, and "stop it" is a bare stop.
    let is_about_music = heard.says(WHAT_PLAYS) || heard.says("radio");
    let is_other = heard.last_kind() == Some(Kind::Vacuum) || !heard.says("pause playing");
    if playback == Playback::Pause
        && !is_about_music
        && is_other
        && (target.is_empty() || is_pronoun(&target))
    {
        return None;
    }
    heard.change(players(heard, &target), Change::Playback(playback))
}

fn resume(heard: &Heard) -> Meaning {
    let target = heard.get("target");
    let bare = without(&target, WHAT_PLAYS);
    let resolution = match heard.resolve("it", &[Kind::Media]) {
        _ if !bare.is_empty() && !is_pronoun(&bare) => players(heard, &target),
        Resolution::Unknown => play::home_players(heard),
        last => last,
    };
    heard.change(resolution, Change::Playback(Playback::Resume))
}

fn mute(heard: &Heard) -> Meaning {
    if !heard.has("target") && timers::is_ringing(heard.context) {
        return act(Action::Own(OwnAction::Stop));
    }
    let resolution = players(heard, &heard.get("target"));
    let is_playing =
        |id| heard.context.house.device(id).is_some_and(|d| d.state.playing == Some(true));
    let is_heard =
        matches!(&resolution, Resolution::Found(found) if found.devices.iter().any(is_playing));
    // With nothing playing, "be quiet" is said to Niles.
    if !is_heard && !heard.has("target") && heard.says("quiet silent hush shush shh up silence") {
        return act(Action::Own(OwnAction::Stop));
    }
    heard.change(resolution, Change::Mute(true))
}

/// "Softer" is also said of lights, which get the next try.
fn softer(heard: &Heard) -> Meaning {
    let is_about_lights = !heard.says(WHAT_PLAYS) && heard.last_kind() == Some(Kind::Light);
    if is_about_lights { None } else { levels::turn(heard, Some(Kind::Media)) }
}

fn what_is_playing(heard: &Heard) -> Meaning {
    let said = heard.sentence.text();
    let target = heard.get("target");
    let is_about_music = has_any(
        said,
        "song songs track tune music artist singer band album sings sang singing station",
    );
    let is_about_now = has_any(
        said,
        "this that current currently now on hearing listening played the singing name",
    );
    let is_on_player =
        heard.has("target") && (said.contains("is on ") || said.contains("whats on "));
    if !(has_any(said, "playing listening") || (is_about_music && is_about_now) || is_on_player) {
        return None;
    }
    // "What's on in the kitchen" is about everything there.
    let resolution = match is_on_player && !has_any(said, "playing") && !is_about_music {
        true => heard.resolve_devices(&target, &[Kind::Media]),
        false => players(heard, &without(&target, "radio")),
    };
    let resolution = Some(resolution).filter(|found| found.exists() || !is_on_player)?;
    inspect(resolution, Inquiry::Value(Attribute::Content))
}
