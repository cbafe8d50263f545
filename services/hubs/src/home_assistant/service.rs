//! From a command to the service call that carries it out.

use niles_core::{Activity, Command, HubError, Playback};
use serde_json::{Value, json};

use super::entity::Entity;
use super::feature::{climate, cover, media, vacuum};
use super::registry::Registry;
use crate::color;

/// A request for `service`, of the entity's own domain, on `entity`.
pub(super) fn call(entity: &Entity, service: &str, data: Value) -> Value {
    let domain = match entity.domain() {
        "group" => "homeassistant",
        domain => domain,
    };
    json!({
        "type": "call_service",
        "domain": domain,
        "service": service,
        "service_data": data,
        "target": {"entity_id": entity.id},
    })
}

/// The request for a command that takes one call. Home Assistant refuses what the entity lacks.
pub(super) fn request(entity: &Entity, command: &Command) -> Result<Value, HubError> {
    let none = json!({});
    let either = |first: bool, a: &str, b: &str| if first { a } else { b }.to_owned();
    let (service, data): (String, Value) = match (entity.domain(), command) {
        ("climate", Command::Power(on)) => heating_power(entity, *on)?,
        ("climate", Command::Target(degrees)) => {
            ("set_temperature".into(), target(entity, *degrees))
        }
        ("lock", Command::Lock(locked)) => (either(*locked, "lock", "unlock"), none),
        ("cover" | "valve", Command::Position(position)) => move_to(entity, *position)?,
        (domain @ ("cover" | "valve"), Command::Halt) => (format!("stop_{domain}"), none),
        ("vacuum", Command::Vacuum(Activity::Cleaning)) => ("start".into(), none),
        ("vacuum", Command::Vacuum(Activity::Stopped)) => {
            (either(entity.supports(vacuum::STOP), "stop", "pause"), none)
        }
        ("vacuum", Command::Vacuum(_)) => ("return_to_base".into(), none),
        ("scene", Command::Activate) => ("turn_on".into(), none),
        ("button" | "input_button", Command::Activate) => ("press".into(), none),
        ("todo", Command::AddItem(item)) => ("add_item".into(), json!({"item": item})),
        ("lock" | "cover" | "valve" | "vacuum" | "scene" | "script", _) => {
            return Err(HubError::Unsupported);
        }
        (_, Command::Power(on)) => (either(*on, "turn_on", "turn_off"), none),
        ("light", Command::Brightness(level)) => {
            ("turn_on".into(), json!({"brightness_pct": level}))
        }
        ("light", Command::White(kelvin)) => {
            ("turn_on".into(), json!({"color_temp_kelvin": kelvin}))
        }
        ("light", Command::Color(name)) => {
            ("turn_on".into(), json!({"rgb_color": color::rgb_of(name)?}))
        }
        ("fan", Command::Speed(speed)) => ("set_percentage".into(), json!({"percentage": speed})),
        ("media_player", command) => {
            let (service, data) = player(entity, command)?;
            (service.into(), data)
        }
        _ => return Err(HubError::Unsupported),
    };
    Ok(call(entity, &service, data))
}

/// The request that sends a vacuum to `rooms`.
pub(super) fn clean(
    entity: &Entity,
    rooms: &[String],
    registry: &Registry,
) -> Result<Value, HubError> {
    let id = |room: &String| {
        let mut areas = registry.mapped_areas(&entity.id);
        areas.find(|(name, _)| name == room).map(|(_, id)| id).ok_or(HubError::Unsupported)
    };
    let ids: Vec<&str> = rooms.iter().map(id).collect::<Result<_, _>>()?;
    Ok(call(entity, "clean_area", json!({"cleaning_area_id": ids})))
}

fn player(entity: &Entity, command: &Command) -> Result<(&'static str, Value), HubError> {
    let none = json!({});
    Ok(match command {
        Command::Playback(Playback::Resume) => ("media_play", none),
        Command::Playback(Playback::Pause) if entity.supports(media::PAUSE) => {
            ("media_pause", none)
        }
        Command::Playback(Playback::Pause) => ("media_stop", none),
        Command::Playback(Playback::Next) => ("media_next_track", none),
        Command::Playback(Playback::Previous) => ("media_previous_track", none),
        Command::Volume(level) => {
            ("volume_set", json!({"volume_level": f64::from(*level) / 100.0}))
        }
        Command::VolumeStep(true) => ("volume_up", none),
        Command::VolumeStep(false) => ("volume_down", none),
        Command::Mute(muted) => ("volume_mute", json!({"is_volume_muted": muted})),
        Command::Source(source) => ("select_source", json!({"source": source})),
        _ => return Err(HubError::Unsupported),
    })
}

fn move_to(entity: &Entity, position: u8) -> Result<(String, Value), HubError> {
    let domain = entity.domain();
    let only_tilts = domain == "cover" && entity.supports(cover::TILT);
    Ok(match position {
        0 if entity.supports(cover::CLOSE) => (format!("close_{domain}"), json!({})),
        100 if entity.supports(cover::OPEN) => (format!("open_{domain}"), json!({})),
        _ if entity.supports(cover::POSITION) => {
            (format!("set_{domain}_position"), json!({"position": position}))
        }
        0 if only_tilts => ("close_cover_tilt".into(), json!({})),
        100 if only_tilts => ("open_cover_tilt".into(), json!({})),
        _ => return Err(HubError::Unsupported),
    })
}

/// Switching on what is on keeps its mode, where `turn_on` could change cooling to heating.
fn heating_power(entity: &Entity, on: bool) -> Result<(String, Value), HubError> {
    let listed = |mode: &&str| entity.texts("hvac_modes").any(|listed| listed == *mode);
    let mode = match on {
        false => Some("off").filter(listed),
        true if entity.state != "off" && listed(&entity.state.as_str()) => Some(&*entity.state),
        true if entity.supports(climate::ON) => return Ok(("turn_on".into(), json!({}))),
        true => ["heat", "heat_cool", "auto", "cool"].into_iter().find(listed),
    };
    Ok(("set_hvac_mode".into(), json!({"hvac_mode": mode.ok_or(HubError::Unsupported)?})))
}

/// A thermostat that keeps a band between heating and cooling has the band moved, whole.
fn target(entity: &Entity, degrees: f64) -> Value {
    let band = entity.number("target_temp_low").zip(entity.number("target_temp_high"));
    match band.filter(|_| entity.number("temperature").is_none()) {
        Some((low, high)) => {
            let half = (high - low) / 2.0;
            let low = (degrees - half).max(entity.number("min_temp").unwrap_or(f64::MIN));
            let high = (degrees + half).min(entity.number("max_temp").unwrap_or(f64::MAX));
            json!({"target_temp_low": low, "target_temp_high": high})
        }
        None => json!({"temperature": degrees}),
    }
}
