//! Changes a seed a little, mostly with pieces that stand in like places in the other seeds.

use std::ops::Range;

use fastrand::Rng;

use super::tokens::{Kind, Token, clause, lex, print, tree};

#[rustfmt::skip]
const INTEGERS: [&str; 16] = [
    "0", "1", "2", "3", "7", "31", "32", "33", "64", "255", "65536", "2147483647", "4294967295",
    "4294967296", "9223372036854775807", "18446744073709551615",
];
const FLOATS: [&str; 9] = ["0.0", "1.0", "0.5", "-1.0", "-0.0", "1e-38", "3e38", "1e9", "1e999"];
const TEXTS: [&str; 6] = [r#""""#, r#"".""#, r#""é.字""#, r#""a.b.c""#, r#""\n""#, r#""0x0""#];
const OPERATORS: [&str; 8] = ["+", "-", "*", "/", "%", "==", "&&", "||"];

/// What a fuzzer may write beside the pieces of its seeds. A `$` stands for what was there.
#[derive(Default)]
pub struct Grammar {
    /// For a statement or an item.
    pub statements: &'static [&'static str],
    /// For an element of a list.
    pub elements: &'static [&'static str],
    /// For an argument, or the value of a field or a variable.
    pub values: &'static [&'static str],
}

pub struct Corpus {
    seeds: Vec<Seed>,
    grammar: Grammar,
}

struct Seed {
    tokens: Vec<Token>,
    /// The tokens that may change.
    places: Vec<usize>,
}

/// Tells from the tokens before each open bracket around a token whether it may change.
pub type Focus = fn(&[&str]) -> bool;

impl Corpus {
    pub fn new<'a>(
        texts: impl Iterator<Item = &'a String>,
        focus: Focus,
        grammar: Grammar,
    ) -> Self {
        let seeds = texts.map(|text| {
            let tokens = lex(text);
            let (mut around, mut places) = (Vec::new(), Vec::new());
            for (at, token) in tokens.iter().enumerate().skip(1) {
                match token.kind() {
                    Kind::Close => around.truncate(around.len().saturating_sub(2)),
                    _ if focus(&around) => places.push(at),
                    _ => {}
                }
                if token.kind() == Kind::Open {
                    around.extend([&*tokens[at - 1].text, &token.text]);
                }
            }
            Seed { tokens, places }
        });
        Self { seeds: seeds.filter(|seed| !seed.places.is_empty()).collect(), grammar }
    }

    /// A seed with up to `most` changes.
    pub fn mutant(&self, rng: &mut Rng, most: usize) -> String {
        let seed = rng.choice(&self.seeds).unwrap();
        let count = rng.usize(1..=most);
        // Changes that lie together can work together.
        let (centre, reach) = (rng.usize(..seed.places.len()), 8 << rng.u32(..10));
        let near =
            &seed.places[centre.saturating_sub(reach)..seed.places.len().min(centre + reach)];
        let tries = (0..20 * count).filter_map(|_| {
            let at = *rng.choice(near)?;
            self.change(seed, at, rng)
        });
        let mut changes = Vec::from_iter(tries.take(count));
        changes.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let (mut tokens, mut untouched) = (seed.tokens.clone(), usize::MAX);
        for (range, text) in changes {
            if range.end <= untouched {
                untouched = range.start;
                tokens.splice(range, [Token { space: " ".to_owned(), text: text + " " }]);
            }
        }
        print(&tokens)
    }

    fn change(&self, seed: &Seed, at: usize, rng: &mut Rng) -> Option<(Range<usize>, String)> {
        let (tokens, one) = (&seed.tokens[..], at..at + 1);
        let (before, token) = (&*tokens[at - 1].text, &tokens[at]);
        let pick = |rng: &mut Rng, words: &[&str]| rng.choice(words).map(|word| (*word).to_owned());
        let whole = clause(tokens, at);
        let last = &*tokens[whole.end - 1].text;
        let is_statement = ["{", "}", ";"].contains(&before)
            && ["}", ";"].contains(&last)
            && token.text != "else"
            && (token.kind() == Kind::Word || ["#", "@"].contains(&&*token.text));
        let is_element = ["(", "[", "{", ","].contains(&before) && !is_statement && last != ";";
        let is_named = tokens.get(at + 1).is_some_and(|next| [":", "="].contains(&&*next.text));
        let is_value = (is_element && !is_named) || ["=", ":"].contains(&before);
        let bare = at..whole.end - usize::from([",", ";"].contains(&last));
        let fill = |rng: &mut Rng, forms, range: Range<usize>| {
            Some((range.clone(), pick(rng, forms)?.replace('$', &print(&tokens[range]))))
        };
        // Most changes to the name of a field or an option only get the input refused.
        if is_named && rng.u8(..4) > 0 {
            return None;
        }
        match (rng.u8(..16), token.kind()) {
            (0, _) if is_statement || is_element => Some((whole, String::new())),
            (1..=10, _) if is_statement => fill(rng, self.grammar.statements, whole),
            (1..=2, _) if is_element => fill(rng, self.grammar.elements, bare),
            (3..=4, _) if is_value => fill(rng, self.grammar.values, bare),
            (_, _) if is_statement => {
                let (donor, from) =
                    self.donor(seed, rng, |other, from| other[from - 1].text == ";")?;
                Some((at..at, print(&donor[clause(donor, from)])))
            }
            (_, Kind::Number) if token.text.contains('.') => Some((one, pick(rng, &FLOATS)?)),
            (_, Kind::Number) => {
                let suffix = token.text.trim_start_matches(|c: char| c.is_ascii_digit());
                let small = if rng.bool() { 4 } else { INTEGERS.len() };
                Some((one, pick(rng, &INTEGERS[..small])? + suffix))
            }
            (5..=6, Kind::Text) => Some((one, pick(rng, &TEXTS)?)),
            (_, Kind::Mark) if OPERATORS[..5].contains(&&*token.text) => {
                Some((one, pick(rng, &OPERATORS)?))
            }
            (_, Kind::Mark) => None,
            (_, kind) => {
                // A word fits where the same tokens flank it, and a group where the same two lead to it.
                let flank = |all: &[Token], at: usize| match kind {
                    Kind::Open => Some(all[at].text.clone()),
                    _ => all.get(at + 1).map(|next| next.text.clone()),
                };
                let (donor, from) = self.donor(seed, rng, |other, from| {
                    other[from - 1].text == before
                        && other[from].kind() == kind
                        && flank(other, from) == flank(tokens, at)
                })?;
                let (range, text) = (tree(tokens, at), print(&donor[tree(donor, from)]));
                (text.trim() != print(&tokens[range.clone()]).trim()).then_some((range, text))
            }
        }
    }

    /// A place that `fits`. Most are in `seed` itself, whose names are in scope.
    fn donor<'a>(
        &'a self,
        seed: &'a Seed,
        rng: &mut Rng,
        fits: impl Fn(&[Token], usize) -> bool,
    ) -> Option<(&'a [Token], usize)> {
        let donor = if rng.u8(..3) == 0 { rng.choice(&self.seeds)? } else { seed };
        let (early, late) = donor.places.split_at(rng.usize(..donor.places.len()));
        let from = late.iter().chain(early).find(|&&from| fits(&donor.tokens, from))?;
        Some((&donor.tokens, *from))
    }
}
