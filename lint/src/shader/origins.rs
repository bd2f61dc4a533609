//! Leads from generated WGSL back to the user's own files and names.
//!
//! The composers say which declaration came from where, but not which line. So a declaration's
//! words are aligned with those of its original, as a diff would align them.

use super::Source;

/// Where the declarations of generated WGSL come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    /// The user's files, the root first. A binary has none.
    pub files: Vec<Source>,
    /// The declarations that were renamed or imported. All others are the root's.
    pub names: Vec<Renamed>,
}

/// A declaration that has another name in generated WGSL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renamed {
    /// Its name there.
    pub generated: String,
    /// The user's name for it.
    pub original: String,
    /// An index into [`Origins::files`].
    pub file: usize,
}

impl Origins {
    pub(super) fn find(&self, generated: &str) -> Option<&Renamed> {
        self.names.iter().find(|name| name.generated == generated)
    }

    /// `message` with the user's names in place of generated ones.
    pub(super) fn restore_names(&self, message: &str) -> String {
        let mut restored = message.to_owned();
        for word in super::tokens::tokens(message).into_iter().rev() {
            if let Some(name) = self.find(word.text) {
                restored.replace_range(word.range(), &name.original);
            }
        }
        restored
    }
}

#[cfg(feature = "composed")]
pub(super) mod locate {
    use std::ops::Range;

    use similar::{Algorithm, DiffOp};

    use super::{Origins, Source};
    use crate::shader::tokens::{Token, tokens};

    /// The name and the tokens of each declaration, with its attributes. With `nested`, also of those inside braces.
    pub fn declarations<'t, 'a>(
        tokens: &'t [Token<'a>],
        nested: bool,
    ) -> Vec<(&'a str, &'t [Token<'a>])> {
        let (mut found, mut index, mut start) = (Vec::new(), 0, 0);
        while let Some(token) = tokens.get(index) {
            index += 1;
            match token.text {
                ";" | "{" | "}" => start = index,
                keyword @ ("fn" | "struct" | "var" | "const" | "override" | "alias") => {
                    let rest = &tokens[index..];
                    let generics = rest
                        .iter()
                        .position(|t| t.text == ">")
                        .filter(|_| rest.first().is_some_and(|t| t.text == "<"));
                    let mut depth = 0;
                    let is_last = |token: &Token<'_>| {
                        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
                        depth == 0
                            && token.text
                                == if matches!(keyword, "fn" | "struct") { "}" } else { ";" }
                    };
                    let end =
                        rest.iter().position(is_last).map_or(tokens.len(), |last| index + last + 1);
                    found.extend(
                        rest.get(generics.map_or(0, |close| close + 1))
                            .map(|name| (name.text, &tokens[start..end])),
                    );
                    if !nested {
                        (index, start) = (end, end);
                    }
                }
                _ => {}
            }
        }
        found
    }

    impl Origins {
        /// The user's file and bytes that `range` of the `generated` text comes from.
        pub(in crate::shader) fn locate(
            &self,
            generated: &str,
            range: &Range<usize>,
        ) -> Option<(&Source, Range<usize>)> {
            let all = tokens(generated);
            let (name, ours) = declarations(&all, false).into_iter().find(|(_, tokens)| {
                tokens.last().is_some_and(|last| range.start < last.range().end)
            })?;
            let file = self.files.get(self.find(name).map_or(0, |renamed| renamed.file))?;
            // naga's writer numbers the names that it meets twice.
            let stem = |word: &str| {
                self.find(word)
                    .map_or(word, |name| &name.original)
                    .trim_end_matches(|c: char| c == '_' || c.is_ascii_digit())
                    .to_owned()
            };
            let stems = |tokens: &[Token<'_>]| {
                Vec::from_iter(tokens.iter().map(|token| {
                    if token.text.starts_with(char::is_numeric) {
                        token.text.trim_end_matches(char::is_alphabetic).to_owned()
                    } else {
                        stem(token.text)
                    }
                }))
            };
            let (original_name, our_stems, theirs) = (
                self.find(name).map_or(name, |name| &name.original),
                stems(ours),
                tokens(&file.text),
            );
            let align = |theirs: &[Token<'_>]| {
                let equal =
                    similar::capture_diff_slices(Algorithm::Myers, &our_stems, &stems(theirs))
                        .into_iter()
                        .flat_map(|op| match op {
                            DiffOp::Equal { old_index, new_index, len } => {
                                (old_index..old_index + len).zip(new_index..)
                            }
                            _ => (0..0).zip(0..),
                        });
                Vec::from_iter(equal.map(|(our, their)| (ours[our].start, theirs[their].range())))
            };
            // Under different conditions, a file can declare one name twice.
            let twins =
                declarations(&theirs, true).into_iter().filter(|(name, _)| *name == original_name);
            let pairs = twins.map(|(_, tokens)| align(tokens)).max_by_key(Vec::len)?;
            let mut inside =
                pairs.iter().filter(|(start, _)| range.contains(start)).map(|(_, range)| range);
            let first = inside.next().or(pairs
                .iter()
                .rfind(|(start, _)| *start <= range.start)
                .map(|(_, range)| range))?;
            Some((file, first.start..inside.next_back().unwrap_or(first).end))
        }
    }
}
