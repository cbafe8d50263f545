//! An entity's state and attributes, and the device that they amount to.

use niles_core::{Ability, Activity, Device, DeviceId, HubId, Kind, Limits, Reading, State};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::feature;
use crate::{color, entrance};

/// The attributes that say what an entity is, where the others say what it is doing.
const DESCRIBING: [&str; 11] = [
    "friendly_name",
    "device_class",
    "supported_features",
    "supported_color_modes",
    "min_color_temp_kelvin",
    "max_color_temp_kelvin",
    "min_temp",
    "max_temp",
    "source_list",
    "entity_id",
    "group_entities",
];
const COLOR_MODES: [&str; 5] = ["hs", "xy", "rgb", "rgbw", "rgbww"];

/// One entity, as `subscribe_entities` reports it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Entity {
    #[serde(skip)]
    pub id: String,
    #[serde(rename = "s")]
    pub state: String,
    #[serde(rename = "a")]
    pub attributes: Map<String, Value>,
}

pub(super) fn domain(entity_id: &str) -> &str {
    entity_id.split('.').next().unwrap_or_default()
}

impl Entity {
    /// Applies a compressed diff, and says whether it changed what the entity is.
    pub fn patch(&mut self, diff: &Value) -> bool {
        if let Some(state) = diff["+"]["s"].as_str() {
            state.clone_into(&mut self.state);
        }
        let mut redescribed = false;
        for (key, value) in diff["+"]["a"].as_object().into_iter().flatten() {
            redescribed |= DESCRIBING.contains(&key.as_str());
            self.attributes.insert(key.clone(), value.clone());
        }
        for key in diff["-"]["a"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            redescribed |= DESCRIBING.contains(&key);
            self.attributes.remove(key);
        }
        redescribed
    }

    pub fn domain(&self) -> &str {
        domain(&self.id)
    }

    pub fn name(&self) -> String {
        let object = self.id.split_once('.').map_or("", |(_, object)| object);
        self.text("friendly_name").map_or(object.replace('_', " "), |name| name.trim().to_owned())
    }

    pub fn is_available(&self) -> bool {
        self.state != "unavailable"
    }

    /// Whether it is a script or a scene.
    pub fn has_steps(&self) -> bool {
        ["script", "scene"].contains(&self.domain())
    }

    /// Whether it has any of these `supported_features` bits.
    pub fn supports(&self, bits: u64) -> bool {
        self.number("supported_features").is_some_and(|features| features as u64 & bits != 0)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.attributes.get(key)?.as_str()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.attributes.get(key)?.as_f64()
    }

    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.list(key).iter().filter_map(Value::as_str)
    }

    fn list(&self, key: &str) -> &[Value] {
        self.attributes.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The entities in this group or scene.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.texts("entity_id").chain(self.texts("group_entities"))
    }

    /// What Niles takes this for, if anything.
    pub fn kind(&self) -> Option<Kind> {
        let all_in = |domains: &[&str]| {
            self.members().next().is_some()
                && self.members().all(|id| domains.contains(&domain(id)))
        };
        Some(match self.domain() {
            "light" => Kind::Light,
            "group" if all_in(&["light"]) => Kind::Light,
            "group" if all_in(&["light", "switch", "fan", "input_boolean"]) => Kind::Switch,
            // A water heater is no thermostat: "heating to 21" must not reach it.
            "switch" | "input_boolean" | "humidifier" | "water_heater" | "siren" => Kind::Switch,
            "fan" => Kind::Fan,
            "cover" => Kind::Cover,
            "valve" => Kind::Valve,
            "lock" => Kind::Lock,
            "climate" => Kind::Climate,
            "media_player" => Kind::Media,
            "vacuum" => Kind::Vacuum,
            "sensor" | "binary_sensor" => Kind::Sensor,
            "scene" => Kind::Scene,
            "script" | "button" | "input_button" => Kind::Script,
            "todo" => Kind::List,
            _ => return None,
        })
    }

    /// All that the entity itself tells of a device, but for its state.
    pub fn device(&self, id: DeviceId) -> Option<Device> {
        let kind = self.kind()?;
        let mut device = Device::new(HubId::HomeAssistant, id, self.name(), kind);
        let class = self.text("device_class");
        let is_called_tv =
            || entrance::words(&device.name).iter().any(|w| w == "tv" || w == "television");
        let class = match kind {
            Kind::Cover => match class {
                Some(stated) => Some(entrance::corrected_class(stated, &device.name)),
                None => entrance::cover_class(&device.name),
            },
            Kind::Media if class.map_or_else(is_called_tv, |class| class == "tv") => Some("tv"),
            Kind::Media => Some("speaker"),
            _ => class,
        };
        device.class = class.map(str::to_owned);
        device.limits = self.limits(kind);
        entrance::guard_opener(&mut device);
        Some(device)
    }

    fn limits(&self, kind: Kind) -> Limits {
        let mode = |modes: &[&str]| self.texts("supported_color_modes").any(|m| modes.contains(&m));
        let range =
            |low, high| Some((self.number(low)?, self.number(high)?)).filter(|(l, h)| l <= h);
        let abilities = match kind {
            Kind::Light => vec![
                (Ability::Brightness, mode(&COLOR_MODES) || mode(&["brightness", "color_temp"])),
                // Home Assistant mixes a white for a lamp that has only colours.
                (Ability::White, mode(&COLOR_MODES) || mode(&["color_temp"])),
                (Ability::Color, mode(&COLOR_MODES)),
            ],
            Kind::Fan => vec![(Ability::Speed, self.supports(feature::fan::SPEED))],
            Kind::Cover | Kind::Valve => {
                vec![(Ability::Position, self.supports(feature::cover::POSITION))]
            }
            Kind::Climate => vec![(Ability::Power, self.texts("hvac_modes").any(|m| m == "off"))],
            Kind::Media => vec![
                (Ability::Power, self.supports(feature::media::ON | feature::media::OFF)),
                (Ability::Volume, self.supports(feature::media::VOLUME)),
            ],
            _ => Vec::new(),
        };
        let kelvin = range("min_color_temp_kelvin", "max_color_temp_kelvin");
        let target = range("min_temp", "max_temp").filter(|_| kind == Kind::Climate);
        Limits {
            lacks: abilities.into_iter().filter(|(_, has)| !has).map(|(lack, _)| lack).collect(),
            kelvin: kelvin.map(|(low, high)| low as u16..=high as u16),
            target: target.map(|(low, high)| low..=high),
            sources: self.texts("source_list").map(str::to_owned).collect(),
            rooms: None,
        }
    }

    /// What it is doing. Thermostats do not name their scale: it is `temperature_unit`.
    pub fn reading(&self, temperature_unit: &str) -> State {
        let known = Some(self.state.as_str()).filter(|s| !["unavailable", "unknown"].contains(s));
        let on = known.map(|state| !["off", "standby"].contains(&state));
        let percent = |key, full: f64| {
            self.number(key).map(|level| (level * 100.0 / full).round().clamp(0.0, 100.0) as u8)
        };
        let mut state = State::default();
        match self.kind() {
            Some(Kind::Light) => {
                state.on = on;
                state.brightness = percent("brightness", 255.0).map(|level| level.max(1));
                state.kelvin = self.number("color_temp_kelvin").map(|kelvin| kelvin as u16);
                state.color = self.color();
            }
            Some(Kind::Switch) => state.on = on,
            Some(Kind::Fan) => (state.on, state.speed) = (on, percent("percentage", 100.0)),
            Some(Kind::Cover | Kind::Valve) => {
                let ends = known.map(|state| if state == "closed" { 0 } else { 100 });
                state.position = percent("current_position", 100.0).or(ends);
            }
            Some(Kind::Lock) => state.locked = known.map(|state| state == "locked"),
            Some(Kind::Climate) => {
                let band = self.number("target_temp_low").zip(self.number("target_temp_high"));
                state.on = on;
                state.target = self.number("temperature").or(band.map(|(l, h)| l.midpoint(h)));
                state.current = self.number("current_temperature");
                state.unit = Some(temperature_unit.to_owned());
            }
            Some(Kind::Media) => {
                state.on = on;
                state.playing = known.map(|state| ["playing", "buffering"].contains(&state));
                state.volume = percent("volume_level", 1.0);
                state.muted = self.attributes.get("is_volume_muted").and_then(Value::as_bool);
                state.track = self.number("media_track").map(|track| track as i64);
                state.content = self.content();
                state.source = self.text("source").or(self.text("app_name")).map(str::to_owned);
            }
            Some(Kind::Vacuum) => {
                state.activity = known.map(|state| match state {
                    "docked" => Activity::Docked,
                    "cleaning" => Activity::Cleaning,
                    "returning" => Activity::Returning,
                    _ => Activity::Stopped,
                });
            }
            Some(Kind::Sensor) => {
                state.value = known.map(|text| match text.parse::<f64>() {
                    Ok(number) if number.is_finite() => Reading::Number(number),
                    _ => Reading::Text(text.to_owned()),
                });
                state.unit = self.text("unit_of_measurement").map(str::to_owned);
            }
            Some(Kind::Scene | Kind::Script | Kind::List) | None => {}
        }
        state
    }

    fn color(&self) -> Option<String> {
        self.text("color_mode").filter(|mode| COLOR_MODES.contains(mode))?;
        let [red, green, blue] = self.list("rgb_color") else { return None };
        color::name_of([red.as_f64()?, green.as_f64()?, blue.as_f64()?])
    }

    fn content(&self) -> Option<String> {
        let text = |key| self.text(key).filter(|text| !text.is_empty());
        match (text("media_title"), text("media_artist"), text("media_series_title")) {
            (Some(title), Some(artist), _) => Some(format!("{title} by {artist}")),
            (Some(title), None, Some(series)) => Some(format!("{series}: {title}")),
            (title, ..) => title.or(text("media_channel")).map(str::to_owned),
        }
    }
}
