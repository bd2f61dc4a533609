//! What every attribute's arguments have in common.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Path, Token};

use super::files;
use crate::rules::{Finding, Level, Levels, Lint, Selector};
use crate::{Site, words};

const LEVELS: [&str; 4] = ["allow", "expect", "warn", "deny"];

/// The last name in a path.
pub(super) fn last_name(path: &Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The last name in an expression that is a path.
pub(super) fn name_of(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Path(path) => Some(last_name(&path.path)),
        Expr::Group(group) => name_of(&group.expr),
        _ => None,
    }
}

/// The literal that an expression is.
pub(super) fn literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

/// Whether an item may be compiled out, or is changed by its configuration.
pub(super) fn is_configured(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr"))
}

/// Reads arguments, and collects what is wrong with them.
pub(super) struct Reader {
    pub file: &'static str,
    pub findings: Vec<Finding>,
}

impl Reader {
    pub fn new(file: &'static str) -> Self {
        Self { file, findings: Vec::new() }
    }

    pub fn site(&self, tokens: impl ToTokens) -> Site {
        files::site(self.file, tokens)
    }

    pub fn error(
        &mut self,
        tokens: impl ToTokens,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.findings
            .push(Finding::new(Lint::InvalidAttribute, self.site(tokens), message).help(help));
    }

    /// The arguments of `attribute` that have one of the `known` names, and the levels that it sets.
    pub fn arguments(&mut self, attribute: &Meta, known: &[&str]) -> (Vec<(String, Meta)>, Levels) {
        let title = last_name(attribute.path());
        let (mut arguments, mut levels) = (Vec::<(String, Meta)>::new(), Vec::new());
        for argument in self.list(attribute) {
            let name = last_name(argument.path());
            if LEVELS.contains(&name.as_str()) {
                levels.extend(self.selectors(&argument).into_iter().map(|(selector, site)| {
                    let level = match name.as_str() {
                        "allow" => Level::Allow,
                        "expect" => Level::Expect(site),
                        "warn" => Level::Warn,
                        _ => Level::Deny,
                    };
                    (selector, level)
                }));
            } else if !known.contains(&name.as_str()) {
                let candidates = [known, &LEVELS].concat();
                self.error(
                    argument.path(),
                    format!("`#[{title}]` has no argument `{name}`"),
                    words::suggest(&name, &candidates),
                );
            } else if arguments.iter().any(|(seen, _)| *seen == name) {
                self.error(argument.path(), format!("`{name}` is given twice"), "remove one");
            } else {
                arguments.push((name, argument));
            }
        }
        (arguments, Levels(levels.into()))
    }

    pub fn list(&mut self, meta: &Meta) -> Vec<Meta> {
        let parsed = match meta {
            Meta::Path(_) => return Vec::new(),
            _ => meta.require_list().and_then(|list| {
                list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            }),
        };
        parsed.map(Vec::from_iter).unwrap_or_else(|error| {
            let at = proc_macro2::Ident::new("_", error.span());
            self.error(
                at,
                error.to_string(),
                "arguments are `name`, `name = value` or `allow(lint)`, with commas between",
            );
            Vec::new()
        })
    }

    fn selectors(&mut self, argument: &Meta) -> Vec<(Selector, Site)> {
        let names = self.list(argument);
        if names.is_empty() {
            let word = last_name(argument.path());
            self.error(
                argument.path(),
                format!("`{word}` names no lint"),
                format!("write, for example, `{word}(unread_store)`"),
            );
        }
        let mut selectors = Vec::new();
        for meta in names {
            let name = last_name(meta.path());
            match Selector::named(&name) {
                Ok(selector) => selectors.push((selector, self.site(meta.path()))),
                Err(_) if name == "reason" => {}
                Err(help) => {
                    let finding = Finding::new(
                        Lint::UnknownLint,
                        self.site(meta.path()),
                        format!("there is no lint named `{name}`"),
                    );
                    self.findings.push(finding.help(help));
                }
            }
        }
        selectors
    }

    /// Checks that `argument` is a bare word.
    pub fn flag(&mut self, argument: &Meta) {
        if !matches!(argument, Meta::Path(_)) {
            let name = last_name(argument.path());
            self.error(
                argument,
                format!("`{name}` takes no value"),
                format!("write just `{name}`"),
            );
        }
    }

    pub fn value<'a>(&mut self, argument: &'a Meta) -> Option<&'a Expr> {
        if let Meta::NameValue(pair) = argument {
            return Some(&pair.value);
        }
        let name = last_name(argument.path());
        self.error(
            argument.path(),
            format!("`{name}` needs a value"),
            format!("write `{name} = …`"),
        );
        None
    }

    pub fn string(&mut self, argument: &Meta) -> Option<LitStr> {
        let value = self.value(argument)?;
        if let Some(Lit::Str(text)) = literal(value) {
            return Some(text.clone());
        }
        self.error(
            value,
            format!("`{}` takes a string literal", last_name(argument.path())),
            "put it in double quotes",
        );
        None
    }

    pub fn number(&mut self, argument: &Meta) -> Option<u32> {
        let value = self.value(argument)?;
        if let Some(Lit::Int(number)) = literal(value)
            && let Ok(number) = number.base10_parse()
        {
            return Some(number);
        }
        self.error(
            value,
            format!("`{}` takes a whole number", last_name(argument.path())),
            "write a literal, such as `1`",
        );
        None
    }

    /// A number of trips.
    pub fn trips(&mut self, argument: &Meta) -> Option<f64> {
        let value = self.value(argument)?;
        let trips = match literal(value) {
            Some(Lit::Float(number)) => number.base10_parse().ok(),
            Some(Lit::Int(number)) => number.base10_parse().ok(),
            _ => None,
        };
        let trips = trips.filter(|trips: &f64| trips.is_finite() && *trips >= 0.0);
        if trips.is_none() {
            self.error(value, "`budget` takes a number of trips", "write a literal, such as `4.0`");
        }
        trips
    }

    /// The names in `defs(NAME, COUNT = 8)`, with their values.
    pub fn defs(&mut self, argument: &Meta) -> Vec<(String, Option<String>)> {
        if !matches!(argument, Meta::List(_)) {
            self.error(
                argument,
                "`defs` takes a list",
                "write, for example, `defs(DITHER, TAPS = 8)`",
            );
            return Vec::new();
        }
        let value = |def: &Meta| {
            Some(
                def.require_name_value().ok()?.value.to_token_stream().to_string().replace(' ', ""),
            )
        };
        self.list(argument).iter().map(|def| (last_name(def.path()), value(def))).collect()
    }

    /// The option among `options` that `value` names.
    pub fn choice<T: Copy>(
        &mut self,
        what: &str,
        value: &Expr,
        options: &[(&str, T)],
    ) -> Option<T> {
        let name = name_of(value).unwrap_or_else(|| value.to_token_stream().to_string());
        let found = options.iter().find(|(option, _)| *option == name);
        if found.is_none() {
            let names: Vec<_> = options.iter().map(|(option, _)| *option).collect();
            self.error(value, format!("`{name}` is not {what}"), words::suggest(&name, &names));
        }
        found.map(|&(_, chosen)| chosen)
    }
}
