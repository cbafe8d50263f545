//! From the words that someone said to something to play.

mod radio;

use niles_core::HubError;
use niles_core::names::{normalise, sounds_alike};
pub(crate) use radio::{Radio, Station};

/// What was asked for, without the words around it: "some jazz music" is "jazz".
#[derive(Debug, Clone)]
pub(crate) struct Wish {
    /// The words as they were said, which may themselves be a title: "Some Nights".
    said: Title,
    subject: Title,
    /// The subject as it was spelled, to hand to another's search.
    pub words: String,
}

/// How well a title suits a wish, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// It is all that was said.
    Said,
    /// It is what was asked for.
    Same,
    /// It has those words in it, as a composer's full name has the surname.
    Within,
    /// It sounds like them.
    Alike,
}

impl Wish {
    pub fn new(said: &str) -> Self {
        const BEFORE: [&str; 19] = [
            "me",
            "some",
            "something",
            "anything",
            "a",
            "my",
            "the",
            "music",
            "song",
            "songs",
            "track",
            "tracks",
            "album",
            "playlist",
            "artist",
            "band",
            "station",
            "by",
            "from",
        ];
        const AFTER: [&str; 7] =
            ["music", "song", "songs", "album", "playlist", "station", "tunes"];
        let is = |word: &str, among: &[&str]| among.contains(&word.to_lowercase().as_str());
        let all: Vec<_> = said.split_whitespace().collect();
        let start = all.iter().take_while(|word| is(word, &BEFORE)).count();
        let dropped = all[start..].iter().rev().take_while(|word| is(word, &AFTER)).count();
        let words = all[start..all.len() - dropped].join(" ");
        Self { said: Title::new(said), subject: Title::new(&words), words }
    }

    /// Whether any music will do.
    pub fn is_for_anything(&self) -> bool {
        self.words.is_empty()
    }

    /// The two halves of "this by them".
    pub fn work_and_artist(&self) -> Option<(Self, Self)> {
        let (work, artist) = self.words.rsplit_once(" by ")?;
        Some((Self::new(work), Self::new(artist)))
    }

    pub fn fit(&self, title: &str) -> Option<Fit> {
        let whole = Title::new(title);
        // "Night Train (Live)" is still "Night Train".
        let plain = title.split_once(['(', '[']).map(|(plain, _)| Title::new(plain));
        let plain = plain.as_ref().unwrap_or(&whole);
        if self.said.is(&whole) {
            Some(Fit::Said)
        } else if self.subject.is(&whole) || self.subject.is(plain) {
            Some(Fit::Same)
        } else if self.subject.0.is_empty() {
            None
        } else if whole.0.windows(self.subject.0.len()).any(|words| words == self.subject.0) {
            Some(Fit::Within)
        } else {
            let alike = |(said, word): (&String, &String)| said == word || sounds_alike(said, word);
            let (said, words) = (&self.subject.0, &plain.0);
            (said.len() == words.len() && said.iter().zip(words).all(alike)).then_some(Fit::Alike)
        }
    }

    /// The first of the candidates whose titles fit best.
    pub fn best<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        title: impl Fn(&T) -> &str,
    ) -> Option<(Fit, T)> {
        let fitted = candidates.into_iter().filter_map(|one| Some((self.fit(title(&one))?, one)));
        fitted.min_by_key(|&(fit, _)| fit)
    }
}

/// A title's words, with no case, accents, punctuation or leading "the".
#[derive(Debug, Clone)]
struct Title(Vec<String>);

impl Title {
    fn new(text: &str) -> Self {
        let text = normalise(text);
        let text = text.trim_prefix("the ");
        Self(text.split_whitespace().map(str::to_owned).collect())
    }

    /// Spaces do not count, so that "ACDC" is "AC/DC".
    fn is(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.letters().eq(other.letters())
    }

    fn letters(&self) -> impl Iterator<Item = u8> {
        self.0.iter().flat_map(|word| word.bytes())
    }
}

/// The last resort of every player: a station, or what could not be searched, radio included.
pub(crate) async fn find_station(
    radio: &Radio,
    wish: &Wish,
    mut unsearched: Vec<String>,
) -> Result<Station, HubError> {
    match radio.find(wish).await {
        Ok(Some(station)) => return Ok(station),
        Ok(None) => {}
        Err(radio::Unsearched) => unsearched.push("internet radio".to_owned()),
    }
    Err(HubError::NotFound { unsearched })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(said: &str, title: &str, expected: Option<Fit>) {
        assert_eq!(Wish::new(said).fit(title), expected, "{said:?} for {title:?}");
    }

    #[test]
    fn a_title_is_found_however_it_is_asked_for() {
        check("some nights", "Some Nights", Some(Fit::Said));
        check("some jazz music", "Jazz", Some(Fit::Same));
        check("songs by the lanterns", "Lanterns", Some(Fit::Same));
        check("deja vu", "Déjà Vu (Live)", Some(Fit::Same));
        check("acdc", "AC/DC", Some(Fit::Said));
        check("mozart", "Wolfgang Amadeus Mozart", Some(Fit::Within));
    }

    #[test]
    fn part_of_a_wish_or_of_a_word_is_no_match() {
        check("jazz fm", "Jazz", None);
        check("radio", "Radiohead", None);
        check("radio two", "Radio 4", None);
        check("some music", "", None);
    }
}
