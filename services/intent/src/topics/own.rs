//! Niles itself and the conversation, and who is speaking.

use niles_core::{Action, OwnAction, Understanding, VoiceAction};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, has_any};

const NO_MUTE: &str = "Only my mute button closes my microphone.";
const NO_CALLS: &str = "I can't make calls. If this is an emergency, use a phone now.";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(|_| own(OwnAction::Stop), &[
        "(stop | halt)+ | stop (talking | speaking | ringing | beeping | the (ringing | beeping))
            | (thats | that is)? enough | dismiss | stop everything",
    ]),
    rule(|_| own(OwnAction::Undo), &[
        "(no | oops | whoops | wait)* ((undo | revert | reverse)
            (that | it | this | (the | my | that) last _)?
            | (put | change | set | switch | turn) (it | that | them) back
            (to? (how | the way) (it was | they were))? | take that back)",
    ]),
    rule(never_mind, &[
        "(no | wait)* (never mind | nevermind | forget (it | that | about it) | cancel (that | it)?
            | nothing | no | nope | no (thanks | thank you)
            | (ignore | scratch | disregard) (that | me | it)
            | (it doesnt | it does not | doesnt) matter | dont (worry | bother) | false alarm
            | not you | i wasnt talking to you | (thats | that is | that will be) all)",
    ]),
    rule(|_| own(OwnAction::Repeat), &[
        "say (that | it)? again | repeat (that | it | yourself | what you just? said
            | the last thing you said)? again? | what did you just? say | what was that | come again
            | pardon me? | i beg your pardon | i (didnt | did not) (catch | hear | get) (that | you)
            | say (that | it) (1 more time | once more)",
    ]),
    rule(|_| own(OwnAction::Heard), &[
        "what did you just? hear (me say)? | what did i just? say | what (do | did) you think i said
            | <tell> what you just? heard | repeat what i just? said",
    ]),
    rule(own_volume, &[
        "(speak | talk) <much>* ({up: louder | up | more loudly}
            | {down: quieter | softer | lower | more (quietly | softly) | quietly | softly
            | less loud[ly]}) <much>*",
        "({up: raise | increase | turn up} | {down: lower | decrease | reduce | turn down})
            your (voice | volume | (voice | speaking) volume) <much>*",
        "(turn | keep) (your (voice | volume) | yourself) ({up: up} | {down: down}) <much>*",
        "<set> your (voice | volume | (voice | speaking) volume) <to>",
        "(youre | you are | your voice is) <quite> ({down: loud} | {up: quiet | soft})
            | i cant hear {up: you}",
    ]),
    rule(|_| own(OwnAction::Greet), &[
        "(hello | hi | hey | hiya | howdy | good (morning | afternoon | evening)) there? <niles>?
            | are you (there | listening) | can you hear me",
        "(good night | goodnight | night night | goodbye | bye+ | see you (later | soon)?) <niles>?",
    ]),
    rule(|_| act(Action::Tell("I'm Niles, this home's voice assistant.".to_owned())), &[
        "who are you | <what_is> your name",
    ]),
    rule(|_| own(OwnAction::Thank), &[
        "(great | perfect | ok | okay)? (thanks | thank you | cheers | many thanks)
            (a lot | very much | so much)?",
    ]),
    rule(|_| own(OwnAction::Help), &[
        "help me? | <tell>? what else? (can you | you can) (do | help me? with) (for me)?
            | what (can | should) i (say | ask) (to? you)? | how do (i use you | you work)",
    ]),
    rule(|_| decline(NO_MUTE), &[
        "(mute | disable | (turn | switch) off) (yourself | (the | your)? (microphone | mic))
            | (turn | switch) (yourself | (the | your) (microphone | mic)) off",
    ]),
    rule(|_| decline(NO_CALLS), &[
        "help? (call | phone | ring | dial | get | (i | we) need) (for | me)? (an | the | a)?
            (ambulance | police | doctor | fire (brigade | department) | emergency services
            | 999 | 911 | 112)",
        "(call | phone) for help | (its | this is) an emergency",
    ]),
    rule(introduce, &[
        "(my name is | my names | i am called | im called | remember (me | my voice) as)
            {name: _ _? _?}",
        "call me {name: _}",
    ]),
    rule(|_| act(Action::Voice(VoiceAction::Identify)), &[
        "who am i | <tell> who (i am | this is) | <what_is> my name is?
            | (whos | who is) (speaking | talking) | do you (recognise | recognize | know)
            (me | my voice)",
    ]),
];

fn decline(reply: &str) -> Meaning {
    Some(Understanding::Decline { topic: None, reply: reply.to_owned() })
}

fn own(action: OwnAction) -> Meaning {
    act(Action::Own(action))
}

/// Straight after a timer is set, "cancel that" is about the timer.
fn never_mind(heard: &Heard) -> Meaning {
    let is_timer = heard.says("cancel") && matches!(heard.context.last, [.., Action::Timer(_)]);
    if is_timer && heard.says("it that") { None } else { own(OwnAction::NeverMind) }
}

fn own_volume(heard: &Heard) -> Meaning {
    own(OwnAction::Volume(super::levels::amount(heard, None)?))
}

fn introduce(heard: &Heard) -> Meaning {
    let not_names = "not a an the back later tomorrow tonight when if at in on and sometime maybe";
    let name = (!has_any(&heard.get("name"), not_names)).then(|| heard.written("name"))?;
    act(Action::Voice(VoiceAction::Introduce(name)))
}
