//! Removes an argument from an attribute.

use std::ops::Range;

use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Meta, MetaList, Token};

use super::{Replacement, Source};
use crate::Site;

/// The edit that removes the argument which holds `value`.
pub(super) fn remove(source: &Source<'_>, value: Site) -> Option<Replacement> {
    let mut finder = Finder { source, value, list: None };
    finder.visit_file(&source.tree);
    let (list, text) = (finder.list?, source.text);
    let arguments = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    let pairs: Vec<_> = arguments.pairs().collect();
    let index = pairs.iter().position(|pair| source.site(pair.value()).contains(&value))?;
    let mut range = source.range(source.site(pairs[index]));
    let comments = comments_in(&text[range.clone()]);
    let delimiters = list.delimiter.span();
    let whole = source.at(delimiters.open().start())..source.at(delimiters.close().end());
    let is_blank = |range: Range<usize>| text[range].trim().is_empty();
    if !comments.is_empty() {
        return Some((range, comments));
    } else if is_blank(whole.start + 1..range.start) && is_blank(range.end..whole.end - 1) {
        range = whole;
    } else if let Some(lines) =
        source.own_lines(&range).filter(|lines| is_blank(range.end..lines.end))
    {
        range = lines;
    } else if pairs[index].punct().is_some() {
        range.end = text.len() - text[range.end..].trim_start_matches(' ').len();
    } else if let Some(comma) = index.checked_sub(1).and_then(|before| pairs[before].punct()) {
        let comma = source.range(source.site(comma));
        range.start = if is_blank(comma.end..range.start) { comma.start } else { range.start };
    }
    Some((range, String::new()))
}

/// The comments between the words of an argument, which holds no literal.
fn comments_in(argument: &str) -> String {
    let Some(start) = argument.find('/') else { return String::new() };
    let end = argument.rfind("*/").map(|at| at + 2).max(argument.rfind('\n').map(|at| at + 1));
    let kept = &argument[start..end.unwrap_or(argument.len())];
    // With words between several comments, the whole argument becomes one.
    if kept.matches('/').count() > 2 { format!("/* {argument} */") } else { kept.to_owned() }
}

struct Finder<'s> {
    source: &'s Source<'s>,
    value: Site,
    list: Option<&'s MetaList>,
}

impl<'s> Visit<'s> for Finder<'s> {
    fn visit_meta_list(&mut self, list: &'s MetaList) {
        if self.source.site(list).contains(&self.value) {
            self.list = Some(list);
        }
    }
}
