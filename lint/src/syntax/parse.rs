//! Parses a Rust file, unless syn would run out of stack or memory on it.
//!
//! proc-macro2 lexes without recursion. syn recurses to parse, visit, print and drop a tree, so the
//! tree's height is bounded from the tokens first.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree, token_stream};

/// How deeply a file may nest, counting brackets and the operators of one expression.
const MAX_DEPTH: usize = 4_000;

/// A few hundred brackets take a debug build of syn to the end of rustc's stack.
const MAX_BRACKETS_IN_MACRO: usize = 100;

/// How many tokens are parsed for one crate, with its dependencies.
const MAX_TOKENS: usize = 5_000_000;

/// The words that can wrap an expression, a type or a pattern with no mark between.
const NESTING_WORDS: [&str; 14] = [
    "as", "become", "box", "break", "dyn", "else", "for", "if", "impl", "let", "match", "return",
    "while", "yield",
];

/// Parses `text`, and adds its tokens to `count`.
pub(super) fn file(text: &str, count: &mut usize) -> syn::Result<syn::File> {
    syn::parse2(tokens(text, count)?)
}

/// The tokens of `text`, if it is safe to recurse through them.
pub(super) fn tokens(text: &str, count: &mut usize) -> syn::Result<TokenStream> {
    let text = text.trim_start_matches('\u{feff}');
    let is_script = text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let text = if is_script { &text[text.find('\n').unwrap_or(text.len())..] } else { text };
    spend(count, Span::call_site())?;
    let tokens: TokenStream = text.parse()?;
    measure(tokens.clone(), count, MAX_DEPTH)?;
    Ok(tokens)
}

/// Whether a macro can parse `item` on rustc's own stack, which its tokens cannot leave.
pub fn fits_rustc_stack(item: &TokenStream) -> bool {
    measure(item.clone(), &mut 0, MAX_BRACKETS_IN_MACRO).is_ok()
}

fn spend(count: &mut usize, span: Span) -> syn::Result<()> {
    *count += 1;
    if *count > MAX_TOKENS {
        return Err(syn::Error::new(span, format!("its crate has more than {MAX_TOKENS} tokens")));
    }
    Ok(())
}

fn measure(tokens: TokenStream, count: &mut usize, max_brackets: usize) -> syn::Result<()> {
    let mut open = vec![Level::new(tokens)];
    loop {
        let depth = open.len();
        let Some(level) = open.last_mut() else { return Ok(()) };
        let Some(token) = level.rest.next() else {
            let height = level.height;
            open.pop();
            open.last_mut().into_iter().for_each(|outer| outer.hold(height));
            continue;
        };
        spend(count, token.span())?;
        level.add(&token);
        if depth > max_brackets || depth + level.height > MAX_DEPTH {
            let message =
                format!("it nests more than {MAX_DEPTH} deep, counting brackets and operators");
            return Err(syn::Error::new(token.span(), message));
        }
        if let TokenTree::Group(group) = token {
            open.push(Level::new(group.stream()));
        }
    }
}

/// The tokens between two brackets, as runs that each make one tree: a statement, an item, an element.
struct Level {
    rest: token_stream::IntoIter,
    last: Last,
    /// How many tokens of this run may each put a node above the others.
    links: usize,
    /// The height of its tallest group.
    tallest: usize,
    /// Its `links` at each open `<`, and at the `|` before a closure's parameters. A comma there
    /// does not end the run.
    angles: Vec<usize>,
    parameters: Option<usize>,
    /// The most that any run has come to.
    height: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Braces,
    /// The `#` or `#!` of an attribute.
    Hash,
    /// A mark that the next one follows without a space.
    Joint(char),
    Other,
}

impl Level {
    fn new(tokens: TokenStream) -> Self {
        let (rest, angles) = (tokens.into_iter(), Vec::new());
        Self { rest, last: Last::Other, links: 0, tallest: 0, angles, parameters: None, height: 0 }
    }

    fn end_run(&mut self) {
        (self.links, self.tallest, self.parameters) = (0, 0, None);
        self.angles.clear();
    }

    /// Puts a group of this `height` in the run.
    fn hold(&mut self, height: usize) {
        self.tallest = self.tallest.max(height);
        self.height = self.height.max(self.links + self.tallest);
    }

    fn link(&mut self) {
        self.links += 1;
        self.hold(0);
    }

    fn add(&mut self, token: &TokenTree) {
        let starts_anew = || match token {
            TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
            TokenTree::Punct(mark) => mark.as_char() == '#',
            _ => false,
        };
        if self.last == Last::Braces && starts_anew() {
            self.end_run();
        }
        self.last = match token {
            // Each line of a doc comment is an attribute.
            TokenTree::Group(_) if self.last == Last::Hash => Last::Other,
            TokenTree::Group(group) => {
                self.link();
                if group.delimiter() == Delimiter::Brace { Last::Braces } else { Last::Operand }
            }
            TokenTree::Ident(word) if NESTING_WORDS.iter().any(|nesting| word == nesting) => {
                self.link();
                Last::Other
            }
            TokenTree::Ident(word) if word == "move" || word == "async" => Last::Other,
            // A `<<` before a literal opens nothing.
            TokenTree::Literal(_)
                if self.angles.ends_with(&[self.links.wrapping_sub(1), self.links]) =>
            {
                self.angles.truncate(self.angles.len() - 2);
                Last::Operand
            }
            TokenTree::Ident(_) | TokenTree::Literal(_) => Last::Operand,
            TokenTree::Punct(mark) => self.add_mark(mark.as_char(), mark.spacing()),
        };
    }

    fn add_mark(&mut self, mark: char, spacing: Spacing) -> Last {
        match (self.last, mark) {
            (_, '#') | (Last::Hash, '!') => return Last::Hash,
            (_, ';') | (Last::Joint('='), '>') => self.end_run(),
            (_, ',') => match self.parameters.max(self.angles.last().copied()) {
                Some(links) => self.links = links,
                None => self.end_run(),
            },
            (last, _) => {
                self.link();
                match (last, mark) {
                    (_, '<') => self.angles.push(self.links),
                    (Last::Joint('-'), '>') => {}
                    (_, '>') => _ = self.angles.pop(),
                    (_, '|') if self.parameters.take().is_some() => return Last::Other,
                    (Last::Operand | Last::Joint('|'), '|') => {}
                    (_, '|') => self.parameters = Some(self.links),
                    _ => {}
                }
            }
        }
        if spacing == Spacing::Joint { Last::Joint(mark) } else { Last::Other }
    }
}
