//! Finding what was asked for in MPD's library.

use niles_core::HubError;

use super::protocol::{Connection, TOO_LONG};
use crate::music::{Fit, Wish};

/// MPD refuses a queue of more than 16,384 songs by default.
const WINDOW: [&str; 2] = ["window", "0:5000"];

/// How to queue something that the library has.
pub(super) struct Found {
    /// The command that adds it.
    command: Vec<String>,
    /// An artist or a genre is shuffled; an album or a playlist has its order.
    pub shuffle: bool,
}

impl Found {
    pub fn everything() -> Self {
        Self::tagged(&[("modified-since", "1")], true)
    }

    pub fn command(&self) -> Vec<&str> {
        self.command.iter().map(String::as_str).collect()
    }

    fn tagged(tags: &[(&str, &str)], shuffle: bool) -> Self {
        let filter = tags.iter().flat_map(|&(tag, value)| [tag, value]);
        Self::new(["findadd"].into_iter().chain(filter).chain(WINDOW), shuffle)
    }

    fn new<'a>(command: impl IntoIterator<Item = &'a str>, shuffle: bool) -> Self {
        Self { command: command.into_iter().map(str::to_owned).collect(), shuffle }
    }
}

/// The playlist, artist, genre, album, song or folder that fits `wish` best, in that order.
///
/// Names are compared here because MPD's own search knows nothing of accents, punctuation,
/// spoken numbers or mishearings.
pub(super) async fn find(mpd: &mut Connection, wish: &Wish) -> Result<Option<Found>, HubError> {
    if wish.is_for_anything() {
        let is_empty = mpd.ask(&["stats"]).await?.get("songs").is_none_or(|songs| songs == "0");
        return Ok((!is_empty).then(Found::everything));
    }
    let mut best: Option<(Fit, Found)> = None;
    for tag in
        ["playlist", "artist", "albumartist", "composer", "genre", "album", "title", "directory"]
    {
        let command: &[&str] = match tag {
            "playlist" => &["listplaylists"],
            "directory" => &["lsinfo"],
            _ => &["list", tag],
        };
        let Some((fit, name)) = best_of(mpd, command, tag, wish).await? else { continue };
        if best.as_ref().is_none_or(|(best, _)| fit < *best) {
            let found = match tag {
                "playlist" => Found::new(["load", &name], false),
                "directory" => Found::tagged(&[("base", &name)], false),
                _ => Found::tagged(&[(tag, &name)], !["album", "title"].contains(&tag)),
            };
            best = Some((fit, found));
        }
        if fit <= Fit::Same {
            break;
        }
    }
    if best.as_ref().is_none_or(|(fit, _)| *fit > Fit::Same)
        && let Some((work, artist)) = wish.work_and_artist()
        && let Some((_, artist)) = best_of(mpd, &["list", "artist"], "artist", &artist).await?
    {
        let mut works = Vec::new();
        for tag in ["title", "album"] {
            let name = best_of(mpd, &["list", tag, "artist", &artist], tag, &work).await?;
            works.extend(name.map(|(fit, name)| (fit, tag, name)));
        }
        if let Some((_, tag, name)) = works.iter().min_by_key(|(fit, ..)| fit) {
            return Ok(Some(Found::tagged(&[("artist", &artist), (tag, name)], false)));
        }
    }
    Ok(best.map(|(_, found)| found))
}

/// The best of the values under `key` in the reply to `command`.
async fn best_of(
    mpd: &mut Connection,
    command: &[&str],
    key: &'static str,
    wish: &Wish,
) -> Result<Option<(Fit, String)>, HubError> {
    let reply = match mpd.ask(command).await {
        // MPD may have no playlists folder, or no library at all.
        Err(HubError::Failed(why)) if why != TOO_LONG => return Ok(None),
        reply => reply?,
    };
    let wish = wish.clone();
    let best = move || wish.best(reply.all(key), |name| name).map(|(fit, n)| (fit, n.to_owned()));
    // A large library has a hundred thousand titles to compare.
    Ok(tokio::task::spawn_blocking(best).await.ok().flatten())
}
