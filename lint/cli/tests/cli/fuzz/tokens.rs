//! Rust, WGSL and RON as tokens in balanced brackets, which is all the grammar that mutation needs.

use std::ops::Range;

const PAIRS: [&str; 16] = [
    "::", "->", "=>", "==", "!=", "<=", "&&", "||", "..", "+=", "-=", "*=", "/=", "++", "--", "r#",
];

#[derive(Clone)]
pub struct Token {
    /// The white space before it.
    pub space: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Text,
    Word,
    Open,
    Close,
    Mark,
}

impl Token {
    pub fn kind(&self) -> Kind {
        match self.text.chars().next().unwrap() {
            '0'..='9' => Kind::Number,
            '"' => Kind::Text,
            '(' | '[' | '{' => Kind::Open,
            ')' | ']' | '}' => Kind::Close,
            first if is_in_word(first) => Kind::Word,
            _ => Kind::Mark,
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tokens of `text`, without its line comments.
pub fn lex(mut text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    loop {
        let (space, rest) = text.split_at(text.len() - text.trim_start().len());
        let Some(first) = rest.chars().next() else { return tokens };
        let word =
            |from: usize| rest[from..].find(|c| !is_in_word(c)).map_or(rest.len(), |n| from + n);
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            '0'..='9' => match &rest.as_bytes()[word(0)..] {
                [b'.', b'0'..=b'9', ..] => word(word(0) + 1),
                _ => word(0),
            },
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => 2,
            _ => word(0).max(first.len_utf8()),
        };
        if !rest.starts_with("//") {
            tokens.push(Token { space: space.to_owned(), text: rest[..length].to_owned() });
        }
        text = &rest[length..];
    }
}

pub fn print(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [&*token.space, &token.text]).collect()
}

/// The token at `start`, with all that it opens.
pub fn tree(tokens: &[Token], start: usize) -> Range<usize> {
    let mut depth = 0;
    let length = tokens[start..].iter().position(|token| {
        depth += i32::from(token.kind() == Kind::Open) - i32::from(token.kind() == Kind::Close);
        depth <= 0
    });
    start..length.map_or(tokens.len(), |length| start + length + 1)
}

/// The statement, item or element that begins at `start`, with the mark that ends it.
pub fn clause(tokens: &[Token], start: usize) -> Range<usize> {
    let mut end = start;
    while tokens.get(end).is_some_and(|token| token.kind() != Kind::Close) {
        end = tree(tokens, end).end;
        let goes_on = tokens
            .get(end)
            .is_some_and(|next| ["else", ";", ",", ".", "=", "=>"].contains(&&*next.text));
        match &*tokens[end - 1].text {
            ";" | "," => break,
            "}" if !goes_on => break,
            _ => {}
        }
    }
    start..end
}
