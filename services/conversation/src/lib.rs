//! A turn: the tiers, questions and replies.
//!
//! A [`Request`] goes to Tier 0, then to the sums and conversions, then to a larger model if one is
//! chosen, else to Niles's own. What comes out is run by the executor, and the reply is worded
//! from its outcomes.

mod correction;
mod larger;
mod notes;
mod own_model;
mod people;
mod places;
mod readings;
mod reply;
mod turn;
mod unasked;
mod understand;
mod vocabulary;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use niles_actions::{Consent, Executor, Outcome};
use niles_agent::Minds;
use niles_core::wake_name::Name;
use niles_core::{Action, Ending, Origin, OwnAction, Question, Request, Understanding, Wanted};
use niles_intent::Router;
use niles_rules::Wording;
use own_model::Thoughts;
pub use own_model::Tier1;
use parking_lot::Mutex;
use places::{Memory, Places};
pub use readings::Fit;
pub use reply::{STOCK_REPLIES, ringing_words, rule_sentence};
use tokio::sync::broadcast;
use turn::shown;
pub use turn::{Confirmation, Deed, Draft, Preview, Timings, Turn};
use understand::Reading;

/// How many turns the page can look back over. They are only ever in memory.
const RECENT_TURNS: usize = 50;

/// Answers requests from every microphone and chat.
pub struct Conversation {
    executor: Arc<Executor>,
    router: Arc<Router>,
    tier1: Option<Arc<dyn Tier1>>,
    minds: Option<Arc<Minds>>,
    places: Places,
    thoughts: Thoughts,
    recent: Mutex<VecDeque<Turn>>,
    turns: broadcast::Sender<Turn>,
    drafts: broadcast::Sender<Draft>,
}

impl Conversation {
    /// A conversation that ends at Tier 0 if there is no `tier1`.
    pub fn new(
        executor: Arc<Executor>,
        router: Arc<Router>,
        tier1: Option<Arc<dyn Tier1>>,
    ) -> Self {
        let turns = broadcast::Sender::new(RECENT_TURNS);
        let drafts = broadcast::Sender::new(RECENT_TURNS);
        let (minds, places, thoughts, recent) = Default::default();
        Self { executor, router, tier1, minds, places, thoughts, recent, turns, drafts }
    }

    /// Lets the larger models answer that the settings choose. Without this, no turn can use the
    /// network for one.
    pub fn with_minds(self, minds: Arc<Minds>) -> Self {
        Self { minds: Some(minds), ..self }
    }

    /// Gets a larger Tier 1 ready for a request that is on its way.
    pub async fn warm(&self) {
        if let Some(minds) = &self.minds {
            minds.warm(&self.executor.household().settings().minds).await;
        }
    }

    /// Understands a request, acts on it and words the reply.
    pub async fn turn(&self, request: Request) -> Turn {
        self.turn_aloud(request, &|_| {}).await
    }

    /// Like [`Conversation::turn`], but `say` gets the start of a slow reply as it comes, in whole
    /// sentences. [`Turn::unsaid`] is the rest.
    pub async fn turn_aloud(&self, request: Request, say: &(dyn Fn(&str) + Sync)) -> Turn {
        let text = shown(&request.text);
        let turn = self.answer(self.without_wake_word(request), say).await;
        self.publish(Turn { text, ..turn })
    }

    /// Carries out a button press. One that awaits an answer is sent again with consent.
    pub async fn perform(&self, actions: Vec<Action>, origin: Origin, consent: Consent) -> Turn {
        let began = Instant::now();
        let memory = self.places.recall(&origin, self.executor.moment());
        let reading =
            Reading { tier: None, understanding: Understanding::Actions(actions), consent };
        let mut turn = self.respond(&Request::new("", origin), reading, "", memory).await;
        turn.ms = Timings::new(None, Default::default(), began.elapsed());
        turn
    }

    /// How finished a request sounds, and its likely reply. It changes nothing, and runs no model.
    pub fn preview(&self, request: &Request) -> Preview {
        let memory = self.places.recall(&request.origin, self.executor.moment());
        let reading = self.read_at_once(request, &memory);
        self.preview_of(reading.map(|reading| reading.understanding), request, &memory)
    }

    fn preview_of(
        &self,
        understanding: Option<Understanding>,
        request: &Request,
        memory: &Memory,
    ) -> Preview {
        let (whole, reply) = match understanding {
            Some(Understanding::Actions(actions)) => self.foresee(&actions, request, memory),
            Some(Understanding::Question(Question { text: reply, .. }))
            | Some(Understanding::Decline { reply, .. }) => (false, Some(reply)),
            None => (false, None),
        };
        let ending = if self.router.is_unfinished(&request.text) {
            Ending::Unfinished
        } else if whole {
            Ending::Whole
        } else {
            Ending::Open
        };
        Preview { ending, reply }
    }

    /// Silently takes back the last turn from `origin`, whose speaker turned out not to be done.
    pub async fn retract(&self, origin: &Origin) {
        let Some(retracted) = self.places.step_back(origin) else { return };
        if retracted.undoable {
            self.executor.run(&[Action::Own(OwnAction::Undo)], origin, Consent::NotAsked).await;
        }
    }

    /// Calls `word` with what words rules for this house, now.
    pub fn with_wording<T>(&self, word: impl FnOnce(Wording) -> T) -> T {
        word(Wording { house: &self.executor.house(), now: &self.executor.now() })
    }

    /// The last turns, oldest first.
    pub fn recent(&self) -> Vec<Turn> {
        self.recent.lock().iter().cloned().collect()
    }

    /// Each turn from now on, as it ends.
    pub fn subscribe(&self) -> broadcast::Receiver<Turn> {
        self.turns.subscribe()
    }

    /// The replies that are still being written, each time one grows.
    pub fn drafts(&self) -> broadcast::Receiver<Draft> {
        self.drafts.subscribe()
    }

    /// Drops the recent turns, and every open question.
    pub fn forget(&self) {
        self.recent.lock().clear();
        self.places.clear();
        self.thoughts.clear();
    }

    /// The executor that its turns act through.
    pub fn executor(&self) -> &Arc<Executor> {
        &self.executor
    }

    /// Drops a wake word that `request` begins with. The tiers know Niles's own name already.
    fn without_wake_word(&self, request: Request) -> Request {
        let name = Name::new(&self.executor.household().settings().voice.wake_word);
        match name.strip(&request.text).filter(|rest| !name.is_niles() && !rest.is_empty()) {
            Some(rest) => Request { text: rest.to_owned(), ..request },
            None => request,
        }
    }

    async fn answer(&self, request: Request, say: &(dyn Fn(&str) + Sync)) -> Turn {
        let began = Instant::now();
        let mut memory = self.places.recall(&request.origin, self.executor.moment());
        let request = self.with_speaker(request, &mut memory).await;
        if let Some(mut turn) = self.introduce(&request, &memory).await {
            turn.ms = Timings::new(request.hearing, began.elapsed(), Default::default());
            return turn;
        }
        let draft = Mutex::new(Draft { text: request.text.clone(), reply: String::new() });
        let say = |words: &str| {
            say(words);
            let mut draft = draft.lock();
            draft.reply += words;
            // With no page open there is nobody to tell.
            let _ = self.drafts.send(draft.clone());
        };
        let (answer, reading) = self.consult(&request, &memory, &say).await;
        let understanding = began.elapsed();
        let mut turn = match reading {
            Some(reading) => self.respond(&request, reading, &answer.said, memory).await,
            None => self.conclude(&request, &answer, memory),
        };
        (turn.troubles, turn.prompt) = (answer.troubles, answer.prompt.map(Arc::new));
        turn.ms = Timings::new(request.hearing, understanding, began.elapsed() - understanding);
        turn
    }

    async fn respond(
        &self,
        request: &Request,
        reading: Reading,
        said: &str,
        before: Memory,
    ) -> Turn {
        let mut turn = Turn::new(request, self.executor.moment().wall, String::new());
        turn.tier = reading.tier;
        let mut memory = before.answered();
        match reading.understanding {
            Understanding::Decline { topic, reply } => (turn.topic, turn.reply) = (topic, reply),
            Understanding::Question(question) => {
                (turn.topic, turn.reply) = (question.topic, question.text.clone());
                if before.question.as_ref().is_some_and(|asked| asked.wants == question.wants) {
                    memory.awaited_call = before.awaited_call.clone();
                }
                memory.question = Some(question);
            }
            Understanding::Actions(actions) => {
                let report = self.executor.run(&actions, &request.origin, reading.consent).await;
                let house = self.executor.house();
                turn.topic = actions.iter().find_map(|action| action.topic(&house));
                turn.reply = self.word(&report.outcomes, request, &before);
                turn.note(&report.outcomes);
                let held = report.outcomes.into_iter().filter_map(|outcome| match outcome {
                    Outcome::Held(action) => Some(action),
                    _ => None,
                });
                let held: Vec<_> = held.collect();
                memory.question = match &actions[..] {
                    [Action::Own(OwnAction::Repeat)] => {
                        memory.awaited_call = before.awaited_call.clone();
                        memory.introduction = before.introduction.clone();
                        before.question.clone()
                    }
                    _ if held.is_empty() => None,
                    _ => Some(Question {
                        text: turn.reply.clone(),
                        topic: turn.topic,
                        wants: Wanted::Yes(held),
                    }),
                };
                memory.undoable = report.undoable;
                if !actions.iter().all(|action| matches!(action, Action::Own(_))) {
                    memory.actions = actions;
                }
            }
        }
        self.close(turn, said, before, memory)
    }

    /// Puts what has been `said` before the rest of the reply, and remembers the turn.
    fn close(&self, mut turn: Turn, said: &str, before: Memory, mut memory: Memory) -> Turn {
        if !said.is_empty() {
            turn.reply = format!("{said}{}", turn.reply).trim_end().to_owned();
            (turn.said_early, turn.confirmation) = (said.len(), None);
        }
        turn.awaits_answer = memory.question.is_some();
        turn.wants_yes = matches!(memory.question, Some(Question { wants: Wanted::Yes(_), .. }));
        memory.speaker = turn.origin.speaker.clone();
        memory.confidant = memory.speaker.clone().or(memory.confidant);
        memory.take_down(&turn.text, &turn.reply);
        self.places.remember(&turn.origin, before, memory, self.executor.moment());
        turn
    }

    /// Whether `actions` are safe to hurry, and the reply if all goes well.
    fn foresee(
        &self,
        actions: &[Action],
        request: &Request,
        memory: &Memory,
    ) -> (bool, Option<String>) {
        let predict = |action| self.executor.predict(action, &request.origin);
        let Some(outcomes) = actions.iter().map(predict).collect::<Option<Vec<_>>>() else {
            return (false, None);
        };
        let house = self.executor.house();
        let harmless = outcomes.iter().all(|outcome| match outcome {
            Outcome::Changed { effects, .. } => effects.iter().all(|e| e.is_harmless(&house)),
            Outcome::Held(_) => false,
            _ => true,
        });
        (harmless, Some(self.word(&outcomes, request, memory)))
    }

    fn word(&self, outcomes: &[Outcome], request: &Request, memory: &Memory) -> String {
        let settings = self.executor.household().settings();
        let (house, now) = (&self.executor.house(), &self.executor.now());
        let executor = &self.executor;
        let setting =
            reply::Setting { now, home: &settings.home, request, memory, house, executor };
        reply::word(outcomes, &setting)
    }

    fn publish(&self, turn: Turn) -> Turn {
        let mut recent = self.recent.lock();
        if recent.len() == RECENT_TURNS {
            recent.pop_front();
        }
        recent.push_back(turn.clone());
        // With no page open there is nobody to tell.
        let _ = self.turns.send(turn.clone());
        turn
    }
}
