//! What a script's or a scene's configuration says that it does.

use serde_json::{Map, Value, json};

use super::entity::domain;

/// Their actions run whatever the owner has put behind them, which is often a gate's relay.
const UNSEEN_DOMAINS: [&str; 6] =
    ["shell_command", "rest_command", "python_script", "pyscript", "mqtt", "esphome"];

/// One thing that a script or scene does to entities.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Step {
    /// The domain of its action, unless a template hides it or it spans domains.
    pub domain: Option<String>,
    /// Whether it can only lock, close or stop.
    pub secures: bool,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Target {
    /// An entity id, or the registry's own id.
    Entity(String),
    /// Devices, areas, floors and labels, which Home Assistant has to resolve.
    Places(Value),
    /// The script that has this service.
    Script(String),
    /// A template, or "all".
    Anything,
    /// Something beyond Home Assistant's entities, such as a program or another machine.
    Unseen,
}

impl Step {
    /// A step of which nothing is known.
    pub const UNKNOWN: Self = Self { domain: None, secures: false, target: Target::Anything };
    /// A step whose effect shows in no entity.
    pub const UNSEEN: Self = Self { domain: None, secures: false, target: Target::Unseen };

    /// A step that may do anything to one entity.
    pub fn on(entity_id: &str) -> Self {
        Self { target: Target::Entity(entity_id.to_owned()), ..Self::UNKNOWN }
    }
}

/// The steps of a script's `sequence`, in every branch. What it only reads is left out.
pub(super) fn of_script(sequence: &Value) -> Vec<Step> {
    const BRANCHES: [&str; 7] =
        ["sequence", "choose", "default", "then", "else", "repeat", "parallel"];
    match sequence {
        Value::Array(steps) => steps.iter().flat_map(of_script).collect(),
        Value::Object(step) if !step.contains_key("condition") => {
            let branches = BRANCHES.iter().filter_map(|&key| step.get(key)).flat_map(of_script);
            of_action(sequence).into_iter().chain(branches).collect()
        }
        _ => Vec::new(),
    }
}

/// The steps that bring each of a scene's `entities` to its state.
pub(super) fn of_scene(entities: &Value) -> Vec<Step> {
    let Some(entities) = entities.as_object() else { return vec![Step::UNKNOWN] };
    let step = |(entity_id, wanted): (&String, &Value)| {
        let state = wanted.as_str().or(wanted["state"].as_str());
        let is_shut = wanted["current_position"].as_f64().is_none_or(|position| position == 0.0);
        let secures = matches!(state, Some("locked" | "closed")) && is_shut;
        if is_template(entity_id) { Step::UNKNOWN } else { Step { secures, ..Step::on(entity_id) } }
    };
    entities.iter().map(step).collect()
}

fn of_action(step: &Value) -> Vec<Step> {
    if let Some(scene) = step["scene"].as_str() {
        return vec![Step::on(scene)];
    }
    if step["event"].is_string() {
        return vec![Step::UNSEEN];
    }
    let named =
        ["action", "service", "service_template"].iter().find_map(|&key| step[key].as_str());
    let on_device = step["domain"].as_str().zip(step["type"].as_str());
    let action = match (named, on_device) {
        (Some(action), _) => action.trim().to_lowercase(),
        (None, Some((domain, kind))) => format!("{domain}.{kind}"),
        (None, None) => return Vec::new(),
    };
    let data = step.get("data").unwrap_or(&step["data_template"]);
    match action.split_once('.') {
        _ if is_template(&action) => {}
        Some(("scene", "apply")) => return of_scene(&data["entities"]),
        Some(("automation", "trigger")) => return vec![Step::UNKNOWN],
        Some((domain, _)) if UNSEEN_DOMAINS.contains(&domain) => return vec![Step::UNSEEN],
        Some(("script", name)) if !["turn_on", "turn_off", "toggle", "reload"].contains(&name) => {
            return vec![Step { target: Target::Script(name.to_owned()), ..Step::UNKNOWN }];
        }
        _ => {}
    }
    let secures = matches!(
        action.as_str(),
        "lock.lock" | "cover.close" | "cover.close_cover" | "cover.stop" | "cover.stop_cover"
    ) || action == "cover.set_cover_position" && data["position"] == 0;
    let domain = Some(domain(&action)).filter(|&d| !is_template(&action) && d != "homeassistant");
    let mut targets: Vec<_> = [step, &step["target"], data].into_iter().flat_map(targets).collect();
    if on_device.is_some() && step.get("entity_id").is_some() {
        targets.retain(|target| !matches!(target, Target::Places(_)));
    }
    if is_template(&action) && targets.is_empty() {
        targets.push(Target::Anything);
    }
    let step = |target| Step { domain: domain.map(str::to_owned), secures, target };
    targets.into_iter().map(step).collect()
}

/// The targets among the keys of `holder`, which may itself be a template.
fn targets(holder: &Value) -> Vec<Target> {
    if holder.is_string() {
        return vec![Target::Anything];
    }
    let (mut targets, mut places) = (Vec::new(), Map::new());
    for key in ["entity_id", "device_id", "area_id", "floor_id", "label_id"] {
        let written =
            holder[key].as_array().map_or(std::slice::from_ref(&holder[key]), Vec::as_slice);
        let written: Vec<_> = written.iter().filter_map(Value::as_str).collect();
        if written.iter().any(|&id| is_template(id) || id.eq_ignore_ascii_case("all")) {
            targets.push(Target::Anything);
        } else if key == "entity_id" {
            let ids = written.iter().flat_map(|ids| ids.split(','));
            targets.extend(ids.map(|id| Target::Entity(id.trim().to_lowercase())));
        } else if !written.is_empty() {
            places.insert(key.to_owned(), json!(written));
        }
    }
    if !places.is_empty() {
        targets.push(Target::Places(places.into()));
    }
    targets
}

fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}
