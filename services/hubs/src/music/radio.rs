//! Stations from the Radio Browser directory.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::Deserialize;

use super::{Fit, Wish};
use crate::net::{Address, fetch_json, http_client};

/// Looks stations up, once the owner has allowed it.
#[derive(Debug)]
pub(crate) struct Radio {
    url: String,
    allowed: AtomicBool,
    country: Mutex<Option<String>>,
    client: OnceLock<Result<reqwest::Client, String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Station {
    pub name: String,
    #[serde(rename = "url_resolved")]
    pub stream: String,
    countrycode: String,
}

/// Looking stations up is switched off, or the directory did not answer.
pub(super) struct Unsearched;

impl Default for Radio {
    /// This name resolves to every mirror, and a connection goes to the first that answers.
    fn default() -> Self {
        Self::at("https://all.api.radio-browser.info")
    }
}

impl Radio {
    pub fn at(url: &str) -> Self {
        let (allowed, country) = Default::default();
        Self { url: url.to_owned(), allowed, country, client: OnceLock::new() }
    }

    pub fn allow(&self, allowed: bool) {
        self.allowed.store(allowed, Ordering::Relaxed);
    }

    pub fn set_country(&self, country: Option<&str>) {
        *self.country.lock() = country.map(str::to_ascii_uppercase);
    }

    /// The station of that name, else the best liked of that genre. The home's country goes first.
    pub(super) async fn find(&self, wish: &Wish) -> Result<Option<Station>, Unsearched> {
        if !self.allowed.load(Ordering::Relaxed) {
            return Err(Unsearched);
        }
        if wish.is_for_anything() {
            return Ok(None);
        }
        let country = self.country.lock().clone();
        let is_abroad = |station: &Station| country.as_ref() != Some(&station.countrycode);
        let said = wish.words.to_lowercase();
        let name = said.trim_suffix(" on the radio");
        // Speech has "radio four" where the directory has "Radio 4".
        let spoken = niles_core::names::normalise(name);
        let mut named = self.search(&[("name", name)]).await?;
        if spoken != name {
            named.extend(self.search(&[("name", &spoken)]).await?);
        }
        let wish = Wish::new(name);
        let rank = |station: &Station| {
            let fit = wish.fit(&station.name).filter(|&fit| fit <= Fit::Within)?;
            Some((is_abroad(station), fit))
        };
        let ranked = named.into_iter().filter_map(|station| Some((rank(&station)?, station)));
        if let Some((_, station)) = ranked.min_by_key(|&(rank, _)| rank) {
            return Ok(Some(station));
        }
        let genre = name.trim_suffix(" radio");
        let tagged = self.search(&[("tag", genre), ("tagExact", "true")]).await?;
        Ok(tagged.into_iter().min_by_key(is_abroad))
    }

    async fn search(&self, query: &[(&str, &str)]) -> Result<Vec<Station>, Unsearched> {
        const BEST_LIKED: [(&str, &str); 4] =
            [("limit", "50"), ("hidebroken", "true"), ("order", "clickcount"), ("reverse", "true")];
        let search = async {
            let client = self.client.get_or_init(|| http_client("")).clone()?;
            let request = client.get(format!("{}/json/stations/search", self.url));
            fetch_json::<Vec<Station>>(request.query(query).query(&BEST_LIKED)).await
        };
        let mut stations = search.await.map_err(|cause| {
            tracing::warn!("Radio Browser failed: {cause}");
            Unsearched
        })?;
        stations.retain(|station| self.is_stream(&station.stream));
        Ok(stations)
    }

    /// Anyone can add to the directory, so a station may not name a file or a local address,
    /// unless that is the directory's own.
    fn is_stream(&self, url: &str) -> bool {
        let parse = |url| Address::parse(url, &["http", "https"]).ok();
        let is_directory = |stream: &Address| parse(&self.url).is_some_and(|own| own == *stream);
        !url.contains(|letter: char| {
            letter.is_whitespace() || letter.is_control() || letter == '\\'
        }) && parse(url).is_some_and(|s| s.scheme.is_some() && (!s.is_local() || is_directory(&s)))
    }
}
