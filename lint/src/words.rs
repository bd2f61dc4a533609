//! Small pieces of English that messages share.

use std::fmt::Display;

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = typed.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&lower, &name.to_lowercase());
    let tolerance = (typed.chars().count() / 3).max(1);
    let best = candidates.into_iter().min_by_key(|name| distance(name))?;
    (distance(best) <= tolerance).then_some(best)
}

/// Suggests the closest of `candidates`, or lists them all.
pub fn suggest(typed: &str, candidates: &[&str]) -> String {
    match closest(typed, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected {}", list(candidates, "or")),
    }
}

/// Quotes `items` and joins them as in "`a`, `b` and `c`".
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let quoted: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    match quoted.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// A number with its noun, as in "1 pass" and "2 passes".
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// `error` and each of its causes.
pub fn causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |&cause| cause.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}
