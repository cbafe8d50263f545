//! Reading and setting one light, plug, cover, thermostat, lock, fan or sensor by its exposes.

use csscolorparser::Color;
use niles_core::{Ability, Command, HubError, Kind, Limits, Reading, State};
use serde_json::{Value, json};

use super::bridge::Expose;
use crate::color;

const FULL_BRIGHTNESS: f64 = 254.0;

/// The exposes that make up one device of the house.
#[derive(Debug, Clone)]
pub(super) struct Features {
    pub kind: Kind,
    pub exposes: Vec<Expose>,
}

impl Features {
    /// The same features for a group, whose properties name no endpoint.
    pub fn shared<'a>(kind: Kind, members: impl Iterator<Item = &'a Self>) -> Self {
        let mut shared = Self { kind, exposes: Vec::new() };
        for expose in members.flat_map(|member| &member.exposes) {
            if shared.get(&expose.name).is_none()
                && (kind != Kind::Switch || expose.name == "state")
            {
                let suffix = expose.endpoint.as_ref().map(|endpoint| format!("_{endpoint}"));
                let property = expose.property.trim_end_matches(&suffix.unwrap_or_default());
                shared.exposes.push(Expose { property: property.to_owned(), ..expose.clone() });
            }
        }
        shared
    }

    pub fn limits(&self) -> Limits {
        let has = |name| self.settable(name).is_ok();
        let abilities = match self.kind {
            Kind::Light => vec![
                (Ability::Brightness, has("brightness")),
                (Ability::White, has("color_temp")),
                (Ability::Color, has("color_xy") || has("color_hs")),
            ],
            Kind::Cover | Kind::Valve => vec![(Ability::Position, has("position"))],
            Kind::Fan => vec![(Ability::Speed, has("speed") || !self.speeds().is_empty())],
            Kind::Climate => {
                vec![(Ability::Power, self.heating_power(false, &Value::Null).is_ok())]
            }
            _ => Vec::new(),
        };
        let range = |expose: &Expose| {
            expose.value_min.zip(expose.value_max).filter(|(low, high)| low <= high)
        };
        let mireds = self.get("color_temp").and_then(range).filter(|&(low, _)| low > 0.0);
        Limits {
            lacks: abilities.into_iter().filter(|(_, has)| !has).map(|(lack, _)| lack).collect(),
            kelvin: mireds.map(|(coolest, warmest)| kelvin(warmest)..=kelvin(coolest)),
            target: self.setpoint().and_then(range).map(|(low, high)| low..=high),
            sources: Vec::new(),
            rooms: None,
        }
    }

    /// The message for `/get` that makes the device report, if it can be asked.
    pub fn question(&self) -> Option<Value> {
        let expose = self.exposes.iter().find(|expose| expose.can_get())?;
        Some(json!({&expose.property: ""}))
    }

    /// The state in the device's `published` properties.
    pub fn reading(&self, published: &Value) -> State {
        let value = |name| self.get(name).map_or(&Value::Null, |e| &published[&e.property]);
        let number = |name| value(name).as_f64();
        let on = self.get("state").and_then(|state| state.is_on(value("state")));
        let mut state = State::default();
        match self.kind {
            Kind::Light => {
                state.on = on;
                state.brightness = number("brightness").map(|b| percent(b, FULL_BRIGHTNESS).max(1));
                state.color = self.color(published);
                let mireds = number("color_temp").filter(|&mireds| mireds > 0.0);
                state.kelvin = mireds.filter(|_| state.color.is_none()).map(kelvin);
            }
            Kind::Fan => {
                let speeds = self.speeds();
                let step = speeds.iter().position(|speed| *speed == value("mode"));
                let level = number("speed").zip(self.get("speed").and_then(|e| e.value_max));
                let step = step.map(|step| (step as f64 + 1.0, speeds.len() as f64));
                state.on = on;
                state.speed = level.or(step).map(|(level, full)| percent(level, full));
            }
            Kind::Cover | Kind::Valve => {
                let open = on.or(match value("state").as_str() {
                    Some("OPEN") => Some(true),
                    Some("CLOSE") => Some(false),
                    _ => None,
                });
                let position = number("position").map(|position| percent(position, 100.0));
                state.position = position.or(open.map(|open| if open { 100 } else { 0 }));
            }
            // A bolt that is not fully thrown has a `state` of its own, and is not locked.
            Kind::Lock => state.locked = value("lock_state").as_str().map(|s| s == "locked").or(on),
            Kind::Climate => {
                state.on = on.or(value("system_mode").as_str().map(|mode| mode != "off"));
                state.target = self.setpoint().and_then(|e| published[&e.property].as_f64());
                state.current = number("local_temperature");
                state.unit = self.setpoint().and_then(|setpoint| setpoint.unit.clone());
            }
            Kind::Sensor => {
                let Some(expose) = self.exposes.first() else { return state };
                let value = &published[&expose.property];
                // A contact's `value_on` is false, so on is open, as it is everywhere in Niles.
                let text = expose.is_on(value).map(|on| if on { "on" } else { "off" }.to_owned());
                state.value = text.map(Reading::Text).or(value.as_f64().map(Reading::Number));
                state.unit.clone_from(&expose.unit);
            }
            _ => state.on = on,
        }
        state
    }

    /// The message for `/set` that carries out `command`.
    pub fn message(&self, command: &Command, published: &Value) -> Result<Value, HubError> {
        let switch = |on| self.settable("state").map(|e| json!({&e.property: e.value_for(on)}));
        let set = |name, value: Value| self.settable(name).map(|e| json!({&e.property: value}));
        let on_with = |setting: Result<Value, HubError>| {
            let mut message = setting?;
            if let Ok(state) = self.settable("state") {
                message[&state.property] = state.value_for(true);
            }
            Ok(message)
        };
        match (self.kind, command) {
            (Kind::Light | Kind::Switch | Kind::Fan, Command::Power(on))
            | (Kind::Lock, Command::Lock(on)) => switch(*on),
            (Kind::Light, Command::Brightness(level)) => {
                let level = (f64::from(*level) * FULL_BRIGHTNESS / 100.0).round() as u8;
                on_with(set("brightness", level.into()))
            }
            (Kind::Light, Command::White(kelvin)) => {
                let mireds = self.settable("color_temp")?.fit(1e6 / f64::from(*kelvin));
                on_with(set("color_temp", (mireds.round() as u16).into()))
            }
            (Kind::Light, Command::Color(name)) => {
                let [red, green, blue] = color::rgb_of(name)?;
                let color = Color::from_rgba8(red, green, blue, 255);
                let [hue, saturation, ..] = color.to_hsva();
                let hs = json!({"hue": hue.round(), "saturation": (saturation * 100.0).round()});
                let hex = json!({"hex": color.to_css_hex().to_string()});
                on_with(set("color_xy", hex).or_else(|_| set("color_hs", hs)))
            }
            (Kind::Fan, Command::Speed(speed)) => {
                let share = f64::from(*speed) / 100.0;
                if let Ok(level) = self.settable("speed") {
                    let level = level.fit(share * level.value_max.unwrap_or(FULL_BRIGHTNESS));
                    return on_with(set("speed", (level.round() as u16).into()));
                }
                let speeds = self.speeds();
                let step = (share * speeds.len() as f64).round().max(1.0) as usize;
                set("mode", (*speeds.get(step - 1).ok_or(HubError::Unsupported)?).clone())
            }
            // Unlike OPEN and CLOSE, a position is confirmed as soon as the motor has it.
            (Kind::Cover | Kind::Valve, Command::Position(position)) => {
                set("position", (*position).into()).or_else(|lack| match (self.kind, position) {
                    (Kind::Cover, 0) => set("state", "CLOSE".into()),
                    (Kind::Cover, 100) => set("state", "OPEN".into()),
                    (_, 0 | 100) => switch(*position == 100),
                    _ => Err(lack),
                })
            }
            (Kind::Cover, Command::Halt) => set("state", "STOP".into()),
            (Kind::Climate, Command::Power(on)) => self.heating_power(*on, published),
            (Kind::Climate, Command::Target(degrees)) => {
                let setpoint = self.setpoint().ok_or(HubError::Unsupported)?;
                set(&setpoint.name, setpoint.fit(*degrees).into())
            }
            _ => Err(HubError::Unsupported),
        }
    }

    /// Whether `published` shows that `command` was carried out. Every message holds cached
    /// values, so the mere arrival of one is enough only where the result takes time or has none.
    pub fn confirms(&self, command: &Command, published: &Value) -> bool {
        let state = self.reading(published);
        let near = |now: Option<f64>, wanted: f64, within: f64| {
            now.is_some_and(|now| (now - wanted).abs() <= within)
        };
        let is_on = state.on != Some(false);
        match command {
            Command::Power(on) => state.on == Some(*on),
            Command::Lock(locked) => state.locked == Some(*locked),
            Command::Brightness(level) if self.get("brightness").is_some() => {
                is_on && near(state.brightness.map(f64::from), f64::from(*level), 1.0)
            }
            Command::White(wanted) => self.get("color_temp").is_none_or(|white| {
                let mireds = published[&white.property].as_f64();
                is_on && near(mireds, white.fit(1e6 / f64::from(*wanted)), 5.0)
            }),
            Command::Color(_) if self.palette().is_some() => is_on && state.color.is_some(),
            Command::Speed(_) => is_on,
            Command::Target(degrees) => self
                .setpoint()
                .is_some_and(|setpoint| near(state.target, setpoint.fit(*degrees), 0.25)),
            Command::Position(position) if self.kind == Kind::Valve => {
                state.position == Some(*position)
            }
            _ => true,
        }
    }

    fn get(&self, name: &str) -> Option<&Expose> {
        self.exposes.iter().find(|expose| expose.name == name)
    }

    fn settable(&self, name: &str) -> Result<&Expose, HubError> {
        self.get(name).filter(|expose| expose.can_set()).ok_or(HubError::Unsupported)
    }

    fn setpoint(&self) -> Option<&Expose> {
        ["occupied_heating_setpoint", "current_heating_setpoint", "occupied_cooling_setpoint"]
            .into_iter()
            .find_map(|name| self.get(name))
    }

    fn palette(&self) -> Option<&Expose> {
        self.get("color_xy").or(self.get("color_hs"))
    }

    /// Switching on what is on keeps its mode.
    fn heating_power(&self, on: bool, published: &Value) -> Result<Value, HubError> {
        if let Ok(state) = self.settable("state") {
            return Ok(json!({&state.property: state.value_for(on)}));
        }
        let mode = self.settable("system_mode")?;
        let now = published[&mode.property].as_str().filter(|&now| now != "off");
        let wanted = if on { vec![now.unwrap_or("heat"), "auto", "cool"] } else { vec!["off"] };
        let listed = wanted.into_iter().find(|&wanted| mode.values.contains(&wanted.into()));
        Ok(json!({&mode.property: listed.ok_or(HubError::Unsupported)?}))
    }

    /// A fan's modes that are speeds, slowest first.
    fn speeds(&self) -> Vec<&Value> {
        let is_speed =
            |mode: &str| ["low", "medium", "high"].contains(&mode) || mode.parse::<u8>().is_ok();
        let modes = self.settable("mode").into_iter().flat_map(|mode| &mode.values);
        modes.filter(|mode| mode.as_str().is_some_and(is_speed)).collect()
    }

    fn color(&self, published: &Value) -> Option<String> {
        let property = &self.palette()?.property;
        let (color, mode) = (&published[property], property.replacen("color", "color_mode", 1));
        let xy = || Some(color::rgb_of_xy(color["x"].as_f64()?, color["y"].as_f64()?));
        let hs = || {
            let (hue, saturation) = (color["hue"].as_f64()?, color["saturation"].as_f64()?);
            let rgba = Color::from_hsva(hue as f32, saturation as f32 / 100.0, 1.0, 1.0).to_rgba8();
            Some([rgba[0], rgba[1], rgba[2]].map(f64::from))
        };
        color::name_of(match published[mode].as_str() {
            Some("color_temp") => None,
            Some("hs") => hs().or_else(xy),
            _ => xy().or_else(hs),
        }?)
    }
}

fn percent(level: f64, full: f64) -> u8 {
    (level * 100.0 / full).round().clamp(0.0, 100.0) as u8
}

/// To the nearest 50, so that 370 mireds reads as the 2700 that was asked for.
fn kelvin(mireds: f64) -> u16 {
    ((1e6 / mireds / 50.0).round() * 50.0) as u16
}
