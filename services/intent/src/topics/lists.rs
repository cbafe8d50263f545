//! Shopping and to-do lists.

use niles_core::english::is_among;
use niles_core::names::{Resolution, best_match, listed, mentions, normalise};
use niles_core::{
    Action, Change, Condition, Inquiry, Kind, Question, Selection, Topic, Understanding, Wanted,
};

use crate::courtesy::COMMAND_VERBS;
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, ask, has_any, inspect, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("onto", "to | on | onto | in | into | on to"),
    ("off", "from | off of? | out of | on"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(new_list, &[
        "(create | make | start | begin | set up) me? (a | an) new?
            ({name: _? _? list} | list (called | named | for) {name})",
    ]),
    rule(add, &[
        "(add | put | write down? | include | stick | place | append | jot down | note | insert
            | throw | pop | <want>) {items: _+} (added | put | down)? <onto>
            {list: <the>? _ _? _? _?}",
        "(add | put) {items} <onto> {list: (the | my | our) _+}",
        "add <onto> {list: _* list} {items}?",
        "update {list} with {items}",
    ]),
    rule(offer, &[
        "(were | we are | im | i am) ((almost | nearly | all)? out of | running (low on | out of))
            {items: _ _? _? _? _?}",
        "((weve | ive | (we | i) have?) (run | ran) out of | (we | i) need some? more | buy)
            {items: _ _? _? _? _?}",
    ]),
    rule(|heard| heard.change(list(heard), Change::ClearItems), &[
        "(clear | empty | wipe | erase | reset) out? {list}",
        "(clear | remove | delete | erase | take) (everything | all the? (items | things)?) <off>
            {list}",
    ]),
    rule(remove, &[
        "(remove | delete | take | cross | tick | check | scratch | strike | erase | drop
            | get rid of | complete) (off | out)? {items} <off> {list}",
        "(complete | finish) {items} in {list}",
        "mark {items} as? (done | complete[d] | bought | finished) ((on | in) {list})?",
        "(cross | tick | check) (off {items} | {items} off)",
    ]),
    rule(holds, &[
        "(is | are) there? {items} already? (on | in) {list}",
        "(do (i | we) have | did (i | we) (put | add) | <tell> (if | whether)) {items} (is | are)?
            <onto> {list}",
    ]),
    rule(|heard| inspect(Some(list(heard)).filter(Resolution::exists)?, Inquiry::Status), &[
        "<tell>? (whats | what (items | things | else)?
            (is | are | do (i | we) have | have (i | we) got)) (left | there)? (on | in) {list}",
        "(<what_is> | read (out | back) | list | open)
            (the (items | things) (on | in) | everything (on | in))? {list}
            (out | back | to me | aloud)*",
        "how many (items | things) (are | do i have) (on | in) {list}",
        "what do (i | we) (need | have) to ({list: do} | buy | get from the (shop[s] | store))",
    ]),
];

/// Things with an "and" in their name.
const PAIRS: &[&str] = &[
    "mac and cheese",
    "macaroni and cheese",
    "half and half",
    "fish and chips",
    "salt and vinegar",
    "cheese and onion",
    "sweet and sour",
    "gin and tonic",
    "m and ms",
    "pork and beans",
];

/// Words that show a phrase to be no shopping.
const NOT_FOR_SALE: &str = "i im me my we you it its that thats this is are do does what whats how
    why when where who not no yes on off to in for so now then thanks time ideas patience money
    luck breath town office information help volume again";

/// The list in the `list` slot. A bare place is not one.
fn list(heard: &Heard) -> Resolution {
    let said = match heard.get("list").as_str() {
        "" if heard.says("buy get") => "shopping list".to_owned(),
        "" => "the list".to_owned(),
        "do" => "to do list".to_owned(),
        said => said.to_owned(),
    };
    let found = heard.resolve_devices(&said, &[Kind::List]);
    let is_list = matches!(found, Resolution::Found(_)) || has_any(&said, "list");
    if is_list { found } else { Resolution::Unknown }
}

/// The items as they were written. Tasks have an "and" too often to be split at one.
fn items(heard: &Heard) -> Option<Vec<String>> {
    let said = heard.part("items");
    let words: Vec<&str> = said.words().collect();
    let is_tasks = has_any(&heard.get("list"), "do todo task tasks chores jobs");
    let is_pair = |at: usize| {
        words.get(at - 1..at + 2).is_some_and(|w| PAIRS.contains(&w.join(" ").as_str()))
    };
    // The stop in "No. 5" ends nothing.
    let is_break = |at: usize| said.breaks_before(at) && words[at - 1] != "no";
    let is_cut = |&at: &usize| !is_tasks && (is_break(at) || (words[at] == "and" && !is_pair(at)));
    let cuts: Vec<usize> =
        [0].into_iter().chain((1..words.len()).filter(is_cut)).chain([words.len()]).collect();
    let item = |span: &[usize]| {
        let skipped = words[span[0]..span[1]]
            .iter()
            .take_while(|word| is_among(word, "and some more the a an"));
        Some(said.written(span[0] + skipped.count()..span[1])).filter(|item| !item.is_empty())
    };
    let items: Vec<String> = cuts.windows(2).filter_map(item).collect();
    let is_vague = |item: &String| {
        is_among(&normalise(item), "it this that them something item items everything anything")
    };
    (!items.is_empty() && !items.iter().any(is_vague)).then_some(items)
}

fn add(heard: &Heard) -> Meaning {
    let resolution = list(heard);
    let Some(items) = items(heard) else {
        let after = format!("to {}", heard.get("list"));
        return resolution
            .exists()
            .then(|| ask(Topic::Lists, "What shall I add?", "add", &after))?;
    };
    let Resolution::Missing(_) = resolution else {
        return heard.change(resolution, Change::AddItems(items));
    };
    let name = without(&heard.get("list"), "the my our a");
    let actions = vec![Action::NewList { name: name.clone(), items }];
    Some(match name.as_str() {
        "shopping list" | "grocery list" | "to do list" | "todo list" => {
            Understanding::Actions(actions)
        }
        _ if has_any(&name, "play contact contacts this that") || name == "list" => return None,
        _ => {
            let text = format!("There is no {name}. Shall I start one?");
            Understanding::Question(Question {
                text,
                topic: Some(Topic::Lists),
                wants: Wanted::Yes(actions),
            })
        }
    })
}

/// "We're out of eggs" may be only a remark, so it gets a question.
fn offer(heard: &Heard) -> Meaning {
    let items = items(heard).filter(|_| is_shopping(heard))?;
    let target = heard.resolve_devices("shopping list", &[Kind::List]).found()?;
    let text = format!("Shall I add {} to {}?", listed(&items, "and"), target.label);
    let wants = Wanted::Yes(vec![Action::Control { target, change: Change::AddItems(items) }]);
    Some(Understanding::Question(Question { text, topic: Some(Topic::Lists), wants }))
}

/// More for the list that was last added to.
pub fn add_more(heard: &Heard) -> Meaning {
    let [.., Action::Control { target, change: Change::AddItems(_) }] = heard.context.last else {
        return None;
    };
    let items = items(heard).filter(|_| is_shopping(heard))?;
    act(Action::Control { target: target.clone(), change: Change::AddItems(items) })
}

/// Whether the `items` slot could be things to buy, though nothing says that it is.
fn is_shopping(heard: &Heard) -> bool {
    let said = heard.get("items");
    let found = mentions(&said, heard.context.house);
    found.names.is_empty()
        && found.kinds.is_empty()
        && found.durations.is_empty()
        && !has_any(&said, COMMAND_VERBS)
        && !has_any(&said, NOT_FOR_SALE)
}

fn remove(heard: &Heard) -> Meaning {
    let items = items(heard)?;
    // With no list named, it is the one that has the item.
    let has_item = |items_there: &Vec<String>| {
        best_match(&items[0], items_there.iter().map(String::as_str)).is_some()
    };
    let mut holders = heard
        .context
        .house
        .devices()
        .filter(|device| device.state.items.as_ref().is_some_and(has_item));
    let resolution = match (list(heard), holders.next(), holders.next()) {
        (Resolution::Ambiguous(_), Some(only), None) => Resolution::Found(Selection::of(only)),
        (_, None, _) if !heard.has("list") => return None,
        (resolution, ..) => resolution,
    };
    heard.change(resolution, Change::RemoveItems(items))
}

fn holds(heard: &Heard) -> Meaning {
    let item = without(&heard.get("items"), "any some the a an");
    inspect(list(heard), Inquiry::All(Condition::Is(item)))
}

fn new_list(heard: &Heard) -> Meaning {
    let name = heard.written("name");
    match heard.get("name").as_str() {
        "list" => ask(Topic::Lists, "What shall I call it?", "make a list called", ""),
        "play list" => None,
        _ => act(Action::NewList { name, items: Vec::new() }),
    }
}
