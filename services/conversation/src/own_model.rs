//! A request's way to Niles's own model, which may begin while the room waits for its end.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use niles_core::settings::Tier1Choice;
use niles_core::{Action, Context, ModelError, Request, Topic};
use niles_intent::Router;
use niles_local::Verdict;
use niles_rules::Almanac;
use niles_rules::read::{self, Understand};
use parking_lot::Mutex;

use crate::places::Memory;
use crate::reply::stock;
use crate::understand::Reading;
use crate::{Conversation, Preview};

/// How long a room waits for a verdict ahead of its turn. It transcribes nothing meanwhile.
const AHEAD_PATIENCE: Duration = Duration::from_millis(400);
/// How long a verdict that was reached ahead of its turn is good for.
const FRESH_FOR: Duration = Duration::from_secs(2);

/// How long Tier 1 may take.
const TIER_1_PATIENCE: Duration = Duration::from_secs(30);

/// The model that takes what Tier 0 misses.
pub trait Tier1: Send + Sync {
    /// What `text` asks for. It may block, and should give up at `deadline`.
    fn understand(
        &self,
        text: &str,
        context: &Context<'_>,
        deadline: Instant,
    ) -> Result<Verdict, ModelError>;
}

/// A verdict, which whoever wants it first works out and any other waits for.
type Thought = Arc<OnceLock<Result<Verdict, ModelError>>>;

/// What a verdict depends on: the channel, the words and the last turn's actions.
type Subject = (String, String, Vec<Action>);

/// The last thought that was begun ahead of its turn.
#[derive(Default)]
pub struct Thoughts(Mutex<Option<(Subject, Instant, Thought)>>);

impl Thoughts {
    fn begin(&self, request: &Request, memory: &Memory) -> Thought {
        let thought = Thought::default();
        *self.0.lock() = Some((subject(request, memory), Instant::now(), thought.clone()));
        thought
    }

    fn take(&self, request: &Request, memory: &Memory) -> Option<Thought> {
        let wanted = subject(request, memory);
        let (_, began, thought) = self.0.lock().take_if(|(subject, ..)| *subject == wanted)?;
        (began.elapsed() < FRESH_FOR).then_some(thought)
    }

    pub fn clear(&self) {
        *self.0.lock() = None;
    }
}

fn subject(request: &Request, memory: &Memory) -> Subject {
    (request.origin.channel.clone(), request.text.clone(), memory.actions.clone())
}

impl Conversation {
    /// Like [`Conversation::preview`], but where Niles's own model would take the request it is
    /// asked now, and the turn has its verdict. No other model is told anything.
    pub async fn consider(&self, request: &Request) -> Preview {
        let memory = self.places.recall(&request.origin, self.executor.moment());
        let mut meaning = self.read_at_once(request, &memory).map(|reading| reading.understanding);
        if meaning.is_none()
            && self.executor.household().settings().minds.tier1 == Tier1Choice::Own
            && let Some(thinking) = self.thinking(request, &memory)
            && let thought = self.thoughts.begin(request, &memory)
            && let Ok(Verdict::Understood(understanding)) =
                verdict(thought, thinking, AHEAD_PATIENCE).await
        {
            meaning = Some(understanding);
        }
        self.preview_of(meaning, request, &memory)
    }

    /// The reading by the notes or Niles's own model. `None` if the request is beyond them.
    pub(crate) async fn read_by_own_model(
        &self,
        request: &Request,
        memory: &Memory,
    ) -> Option<Reading> {
        if let Some(notes) = self.note_answer(request.text.trim(), &request.origin) {
            return Some(Reading::new(Some(0), notes));
        }
        let Some(thinking) = self.thinking(request, memory) else {
            return Some(Reading::decline(None, None, stock::NOT_UNDERSTOOD));
        };
        let thought = self.thoughts.take(request, memory).unwrap_or_default();
        Some(match verdict(thought, thinking, TIER_1_PATIENCE).await {
            Ok(Verdict::Understood(understanding)) => {
                let scene = self.scene(request, memory);
                Reading::new(
                    Some(1),
                    self.with_stop_settled(understanding, request, &scene.context()),
                )
            }
            Ok(Verdict::Memory) => Reading::decline(Some(1), Some(Topic::Memory), stock::NO_NOTES),
            Ok(Verdict::Rule) => Reading::decline(Some(1), Some(Topic::Rules), stock::NO_RULE),
            Ok(Verdict::Beyond) => return None,
            Ok(Verdict::NotForMe) => Reading::decline(None, None, stock::NOT_UNDERSTOOD),
            // The cause names files and commands, which are no use aloud.
            Err(_) if request.hearing.is_some() => Reading::decline(None, None, stock::NO_MODEL),
            Err(ModelError(why)) => {
                let why = why.trim_end_matches('.');
                let reply = format!(
                    "I only understand plain commands for now, because my language model \
                     isn't working: {why}."
                );
                Reading::decline(None, None, reply)
            }
        })
    }

    /// The work of reading `request`, if there is a model to do it.
    fn thinking(
        &self,
        request: &Request,
        memory: &Memory,
    ) -> Option<impl FnOnce() -> Result<Verdict, ModelError> + Send + use<>> {
        let (tier1, router) = (self.tier1.clone()?, self.router.clone());
        let (scene, almanac) = (self.scene(request, memory), self.executor.almanac());
        let text = router.as_meant(&request.text, &scene.context());
        let text = text.unwrap_or_else(|| request.text.clone());
        let completed = memory.question.as_ref().and_then(|question| {
            read::completed(question, router.without_opening(&text), &scene.context())
        });
        let deadline = Instant::now() + TIER_1_PATIENCE;
        Some(move || {
            let model = |text: &str, context: &Context| tier1.understand(text, context, deadline);
            think(&text, completed.as_deref(), &scene.context(), &router, &almanac, &model)
        })
    }
}

/// The verdict of `thought`, which `thinking` reaches unless it is under way already.
async fn verdict(
    thought: Thought,
    thinking: impl FnOnce() -> Result<Verdict, ModelError> + Send + 'static,
    patience: Duration,
) -> Result<Verdict, ModelError> {
    let working = tokio::task::spawn_blocking(move || thought.get_or_init(thinking).clone());
    match tokio::time::timeout(patience, working).await {
        Ok(Ok(verdict)) => verdict,
        Ok(Err(_)) => Err(ModelError("it crashed".to_owned())),
        Err(_) => Err(ModelError("it is stuck. Restart Niles".to_owned())),
    }
}

/// Tier 1 on this box. Code reads the shape of a rule, and Tier 0 its command. The model takes what
/// is no rule, and the command of a rule that Tier 0 misses.
fn think(
    text: &str,
    completed: Option<&str>,
    context: &Context<'_>,
    router: &Router,
    almanac: &Almanac,
    model: &dyn Fn(&str, &Context) -> Result<Verdict, ModelError>,
) -> Result<Verdict, ModelError> {
    let rule = |text, understand: Understand| {
        read::rule(router.without_opening(text), context, almanac, understand)
    };
    let by_grammar = |text: &str, context: &Context| router.understand(text, context);
    if let Some(understanding) =
        completed.into_iter().chain([text]).find_map(|text| rule(text, &by_grammar))
    {
        return Ok(Verdict::Understood(understanding));
    }
    let by_model = |text: &str, context: &Context| {
        by_grammar(text, context).or_else(|| match model(text, context) {
            Ok(Verdict::Understood(understanding)) => Some(understanding),
            _ => None,
        })
    };
    Ok(match model(text, context)? {
        Verdict::Rule => rule(text, &by_model).map_or(Verdict::Rule, Verdict::Understood),
        verdict => verdict,
    })
}
