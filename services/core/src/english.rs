//! Small pieces of English, for all that Niles says.

/// The days of the week, as normalised text has them.
pub const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// `text` with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "A", "A and B", "A, B and C"; past `most`, "A, B and 7 more".
pub fn listed(items: impl IntoIterator<Item = impl Into<String>>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    if items.len() > most {
        let rest = items.split_off(most - 1).len();
        items.push(format!("{rest} more"));
    }
    crate::names::listed(&items, "and")
}

/// "Is" or "are", for a `subject` that stands for `count` things.
pub fn be(subject: &str, count: usize) -> &'static str {
    let sounds_plural =
        subject.ends_with('s') && !["ss", "us", "as"].iter().any(|end| subject.ends_with(end));
    if count > 1 || sounds_plural { "are" } else { "is" }
}

/// "1 minute", "2 minutes".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A temperature, to a tenth.
pub fn degrees(degrees: f64) -> String {
    // Adding zero turns minus zero into zero.
    let degrees = (degrees * 10.0).round() / 10.0 + 0.0;
    format!("{degrees} degree{}", if degrees.abs() == 1.0 { "" } else { "s" })
}

/// "1 hour and 30 minutes".
pub fn duration(seconds: u64) -> String {
    listed(duration_parts(seconds).map(|(count, unit)| counted(count, unit)), usize::MAX)
}

/// The hours, minutes and seconds in `seconds`, less those that are zero.
pub fn duration_parts(seconds: u64) -> impl Iterator<Item = (u64, &'static str)> {
    let parts = [(seconds / 3600, "hour"), (seconds / 60 % 60, "minute"), (seconds % 60, "second")];
    parts.into_iter().filter(|&(count, _)| count > 0)
}

/// Whether `word` is one of `words`, which have white space between them.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
