//! Turns findings into compiler errors and warnings on the right tokens.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use tilewise_lint::rules::{Finding, Group, Level};
use tilewise_lint::{Position, Site, report, syntax};

use crate::analysis::{self, File};

/// The tokens of one item, by their places.
pub struct Item {
    file: &'static str,
    tokens: Vec<(Position, Span)>,
    /// Where to show a finding whose token is not here.
    fallback: Span,
}

impl Item {
    pub fn new(file: &File, tokens: TokenStream, fallback: Span) -> Self {
        let mut item = Self { file: file.name, tokens: Vec::new(), fallback };
        item.add(tokens);
        item
    }

    fn add(&mut self, tokens: TokenStream) {
        for token in tokens {
            let mut add = |span: Span| self.tokens.push((syntax::position(span.start()), span));
            let TokenTree::Group(group) = token else {
                add(token.span());
                continue;
            };
            add(group.span_open());
            add(group.span_close());
            self.add(group.stream());
        }
    }

    /// The first and the last token of `site`, if it starts at one of these.
    fn spans(&self, site: Site) -> Option<(Span, Span)> {
        let inside = || self.tokens.iter().filter(|(at, _)| (site.start..site.end).contains(at));
        let attribute = Span::call_site();
        let [start, end] = [attribute.start(), attribute.end()].map(syntax::position);
        let Some((_, first)) = inside().find(|(at, _)| site.file == self.file && *at == site.start)
        else {
            // The attribute's own name is not among the tokens that its macro is given.
            let is_attribute = site.file == self.file && (start..end).contains(&site.start);
            return is_attribute.then_some((attribute, attribute));
        };
        Some((*first, inside().max_by_key(|(at, _)| *at)?.1))
    }

    /// Statements that make rustc report `findings`.
    pub fn report_own(&self, findings: &[Finding]) -> TokenStream {
        let spans = |site| self.spans(site).unwrap_or((self.fallback, self.fallback));
        let settings = analysis::config().settings();
        let configured = findings.iter().cloned().map(|mut finding| {
            finding.configure(&settings);
            // What is wrong in a manifest is shown at some item, and has to name its own place.
            let shown_at =
                if finding.site.file == self.file { finding.site } else { Site::default() };
            emit(&finding, shown_at, spans(finding.site))
        });
        configured.collect()
    }

    /// The same, with those findings on the crate's graphs that are to be shown in this item.
    pub fn report(&self, own: &[Finding]) -> TokenStream {
        let shared = analysis::graph_findings().iter();
        let shared = shared.filter_map(|(finding, shown_at)| {
            Some(emit(finding, *shown_at, self.spans(*shown_at)?))
        });
        let mut all: TokenStream = std::iter::once(self.report_own(own)).chain(shared).collect();
        if analysis::is_first_item() {
            let config = analysis::config();
            all.extend(self.report_own(&config.findings));
            // Cargo does not rebuild for a change of metadata, unless the crate includes the file.
            let manifests = config.manifests.iter().filter_map(|path| path.to_str());
            all.extend(quote!(#(const _: &[u8] = ::core::include_bytes!(#manifests);)*));
        }
        all
    }
}

fn emit(finding: &Finding, shown_at: Site, (first, last): (Span, Span)) -> TokenStream {
    // A macro's errors ignore `--cap-lints`, and nobody can fix the waste in a dependency.
    let is_dependency =
        std::env::var_os("CARGO").is_some() && std::env::var_os("CARGO_PRIMARY_PACKAGE").is_none();
    let message = report::for_rustc(finding, shown_at);
    match finding.level() {
        Level::Allow => TokenStream::new(),
        Level::Deny if !is_dependency || finding.lint.group() == Group::Correctness => {
            let (path, body) = (
                quote_spanned!(first=> ::core::compile_error!),
                quote_spanned!(last=> { #message }),
            );
            quote!(#path #body;)
        }
        // Stable Rust has no way to emit a warning but to use something deprecated.
        _ => {
            let name = syn::Ident::new(finding.lint.name(), first);
            quote! {
                {
                    #[deprecated(note = #message)]
                    #[allow(non_upper_case_globals)]
                    const #name: () = ();
                    #name
                };
            }
        }
    }
}
