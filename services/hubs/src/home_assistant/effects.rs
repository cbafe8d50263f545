//! Which entities a group, scene, script or button affects, so that permission can bind them.
//!
//! An entrance counts only where it may be opened: a scene that locks up for the night is free to
//! run. Where that cannot be told, it counts.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use futures_util::future::try_join_all;
use niles_core::Device;
use niles_core::settings::HomeAssistantSettings;
use serde_json::{Value, json};

use super::entity::{Entity, domain};
use super::registry::Registry;
use super::socket::Caller;
use super::steps::{self, Step, Target};
use crate::health::Problem;
use crate::net::{fetch_json, http_client};

/// The steps of scripts and scenes, by entity id.
pub(super) type Steps = HashMap<String, Vec<Step>>;

/// Reads the steps of `entities`, which are scripts and scenes.
pub(super) async fn read(
    caller: &Caller,
    settings: &HomeAssistantSettings,
    entities: Vec<Entity>,
) -> Result<Steps, Problem> {
    let mut steps = Steps::new();
    // Home Assistant hangs up on a client that lets too many results pile up.
    for batch in entities.chunks(64) {
        let read = batch.iter().map(|entity| async move {
            let steps = match entity.domain() {
                "script" => read_script(caller, &entity.id).await?,
                _ => read_scene(caller, settings, entity).await,
            };
            Ok::<_, Problem>((entity.id.clone(), steps))
        });
        steps.extend(try_join_all(read).await?);
    }
    Ok(steps)
}

async fn read_script(caller: &Caller, entity_id: &str) -> Result<Vec<Step>, Problem> {
    let request = json!({"type": "script/config", "entity_id": entity_id});
    let script: Option<Value> = caller.read_if_allowed(request).await?;
    let Some(sequence) = script.as_ref().and_then(|script| script["config"].get("sequence")) else {
        // Anyone may ask what a script mentions, but not what it does or what its templates hide.
        let request =
            json!({"type": "search/related", "item_type": "script", "item_id": entity_id});
        let mentioned = entity_ids(caller, request, "entity").await?.unwrap_or_default();
        return Ok(mentioned.iter().map(|id| Step::on(id)).chain([Step::UNKNOWN]).collect());
    };
    let mut resolved = Vec::new();
    for step in steps::of_script(sequence) {
        let Target::Places(places) = &step.target else {
            resolved.push(step);
            continue;
        };
        let request = json!({"type": "extract_from_target", "target": places});
        let Some(found) = entity_ids(caller, request, "referenced_entities").await? else {
            resolved.push(Step { target: Target::Anything, ..step });
            continue;
        };
        let reached = found.into_iter().filter(|id| can_reach(step.domain.as_deref(), id));
        resolved.extend(reached.map(|id| Step { target: Target::Entity(id), ..step.clone() }));
    }
    Ok(resolved)
}

async fn entity_ids(
    caller: &Caller,
    request: Value,
    key: &str,
) -> Result<Option<Vec<String>>, Problem> {
    let result: Option<Value> = caller.read_if_allowed(request).await?;
    Ok(result.map(|result| serde_json::from_value(result[key].clone()).unwrap_or_default()))
}

/// A scene lists its entities. Their states are only on the HTTP API, for a scene that was made in
/// the editor, and matter only where one may be an entrance.
async fn read_scene(
    caller: &Caller,
    settings: &HomeAssistantSettings,
    scene: &Entity,
) -> Vec<Step> {
    let config = async {
        scene.members().find(|id| ["lock", "cover"].contains(&domain(id)))?;
        let mut url = url::Url::parse(&caller.origin).ok()?;
        url.path_segments_mut().ok()?.extend([
            "api",
            "config",
            "scene",
            "config",
            scene.text("id")?,
        ]);
        let request =
            http_client(&settings.certificate).ok()?.get(url).bearer_auth(&settings.token.0);
        fetch_json::<Value>(request).await.ok()
    };
    let known = config.await.map(|config| steps::of_scene(&config["entities"])).unwrap_or_default();
    let step = |id| {
        let secures = known.contains(&Step { secures: true, ..Step::on(id) });
        Step { secures, ..Step::on(id) }
    };
    scene.members().map(step).collect()
}

/// Whether an action of this domain works on the entity. An integration's own, such as a lock
/// maker's, may work on any.
fn can_reach(action_domain: Option<&str>, entity_id: &str) -> bool {
    const OF_ENTITIES: [&str; 12] = [
        "light",
        "switch",
        "fan",
        "cover",
        "valve",
        "lock",
        "climate",
        "media_player",
        "vacuum",
        "scene",
        "script",
        "button",
    ];
    action_domain.is_none_or(|action| action == domain(entity_id) || !OF_ENTITIES.contains(&action))
}

/// Follows groups, scenes and scripts through one another.
pub(super) struct Effects<'a> {
    entities: &'a BTreeMap<String, Entity>,
    registry: &'a Registry,
    steps: &'a Steps,
    entrances: BTreeSet<&'a str>,
}

impl<'a> Effects<'a> {
    pub fn new(
        entities: &'a BTreeMap<String, Entity>,
        registry: &'a Registry,
        steps: &'a Steps,
        devices: &BTreeMap<&'a str, Device>,
    ) -> Self {
        let entrances =
            devices.iter().filter(|(_, d)| d.is_entrance()).map(|(&id, _)| id).collect();
        Self { entities, registry, steps, entrances }
    }

    /// Every other entity that working `entity` may affect, however indirectly.
    pub fn of(&self, entity: &'a Entity) -> BTreeSet<&'a str> {
        let mut affected = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut pending = vec![(entity.id.as_str(), false)];
        while let Some((id, secures)) = pending.pop() {
            let Some(reached) = self.entities.get(id).filter(|_| seen.insert((id, secures))) else {
                continue;
            };
            // A group that is being closed is left out too, as it would bring its doors back in.
            if !secures || !self.entrances.contains(id) && reached.members().next().is_none() {
                affected.insert(id);
            }
            match (reached.domain(), self.steps.get(id)) {
                (_, Some(steps)) => {
                    for step in steps {
                        pending.extend(self.targets(step).into_iter().map(|id| (id, step.secures)));
                    }
                }
                ("script", None) => pending.extend(self.entrances.iter().map(|&id| (id, false))),
                _ => pending.extend(reached.members().map(|id| (id, secures))),
            }
            // A lock's "unlatch" button, or the relay under a garage door, works that entrance.
            if let Some(hardware) = self.registry.hardware(id)
                && ["button", "switch"].contains(&reached.domain())
            {
                let beside = |id: &&&str| self.registry.hardware(id) == Some(hardware);
                pending.extend(self.entrances.iter().filter(beside).map(|&id| (id, secures)));
            }
        }
        affected.remove(entity.id.as_str());
        affected
    }

    fn targets(&self, step: &'a Step) -> Vec<&'a str> {
        let ids = self.entities.keys().map(String::as_str);
        match (&step.target, step.domain.as_deref()) {
            (Target::Entity(written), _) => self.registry.entity_id(written).into_iter().collect(),
            (Target::Script(service), _) => ids
                .filter(|id| domain(id) == "script" && self.registry.script_service(id) == service)
                .collect(),
            (Target::Unseen, _) => Vec::new(),
            (_, Some(action)) => ids.filter(|id| domain(id) == action).collect(),
            (_, None) => self.entrances.iter().copied().collect(),
        }
    }
}
