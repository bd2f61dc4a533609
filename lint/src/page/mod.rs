//! Plans and findings as one self-contained HTML page.
//!
//! All of its content is written here. The script only shows and hides parts, and never sees the
//! user's text.

mod cells;
mod details;
mod findings;
mod grid;
mod overview;
mod text;

use std::fmt::{self, Display, Formatter};

use self::text::{Prose, Text};
use crate::cost::Bytes;
use crate::plan::{Run, StepSummary, Summary};
use crate::rules::Finding;
use crate::{Quotes, Site};

/// Some graphs and their findings. It displays as an HTML document, and reads the findings' Rust
/// lines from disk as it does.
#[derive(Debug)]
pub struct Page<'a> {
    /// The graphs, each on a tab.
    pub graphs: Vec<Graph<'a>>,
    /// The findings on all of them.
    pub findings: Vec<&'a Finding>,
}

/// One graph on a [`Page`].
#[derive(Debug)]
pub struct Graph<'a> {
    /// Its name.
    pub name: &'a str,
    /// Where it is declared.
    pub site: Option<Site>,
    /// Its plan, if it has one.
    pub plan: Option<&'a Summary>,
    /// What the reader should know before trusting the figures.
    pub notes: Vec<String>,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, &Quotes::default())
    }
}

impl Page<'_> {
    /// The document, with `quotes` in place of the files that they come from.
    pub fn quoting(&self, quotes: &Quotes) -> impl Display {
        fmt::from_fn(|f| self.write(f, quotes))
    }

    fn write(&self, f: &mut Formatter<'_>, quotes: &Quotes) -> fmt::Result {
        let title = match &self.graphs[..] {
            [graph] => graph.name,
            _ => "render graphs",
        };
        write!(
            f,
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\
             <meta name=viewport content='width=device-width,initial-scale=1'>\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; \
             style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\
             <title>{} · tilewise</title>\n<style>\n{}</style>\n",
            Text(title),
            include_str!("page.css")
        )?;
        self.tabs(f)?;
        f.write_str("<main>")?;
        for (index, graph) in self.graphs.iter().enumerate() {
            self.graph(f, index, graph)?;
        }
        if self.graphs.is_empty() {
            f.write_str("<p class=notice>No render graph was found.</p>")?;
        }
        findings::write(f, &self.findings, quotes)?;
        write!(
            f,
            "</main><footer>Byte figures are a model of uncompressed render-target traffic, not \
             measurements. A trip is width × height × 4 bytes. The reference schedule runs every \
             pass by itself and stores everything.</footer>\n<script>\n{}</script></html>\n",
            include_str!("page.js")
        )
    }

    fn tabs(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("<header><b class=brand>tilewise</b><nav aria-label=Graphs>")?;
        for (index, graph) in self.graphs.iter().enumerate() {
            let place = graph.site.map_or("", |site| site.file);
            write!(f, "<a href='#g{index}' title='{}'>", Text(place))?;
            if self.graphs.iter().filter(|other| other.name == graph.name).count() > 1 {
                let folder = place.rsplit(['/', '\\']).nth(1).unwrap_or(place);
                write!(f, "<small>{}/</small>", Text(folder))?;
            }
            write!(f, "{}", Text(graph.name))?;
            if let Some(plan) = graph.plan {
                write!(f, " <small>{}</small>", Bytes(plan.traffic.bytes()))?;
            }
            f.write_str("</a>")?;
        }
        let count = crate::words::count(self.findings.len(), "finding");
        writeln!(f, "</nav><a href=#findings>{count}</a></header>")
    }

    fn graph(&self, f: &mut Formatter<'_>, index: usize, graph: &Graph<'_>) -> fmt::Result {
        write!(f, "<section class=graph id=g{index}><h1>{}", Text(graph.name))?;
        if let Some(site) = graph.site {
            write!(f, " <small>{}</small>", Text(site))?;
        }
        f.write_str("</h1>")?;
        for note in &graph.notes {
            write!(f, "<p class=notice>{}</p>", Prose(note))?;
        }
        if let Some(plan) = graph.plan {
            let view = View { plan, runs: plan.runs(), findings: &self.findings };
            view.figures(f)?;
            if !plan.steps.is_empty() {
                view.strip(f)?;
                f.write_str("<div class=work>")?;
                view.grid(f)?;
                view.details(f)?;
                f.write_str("</div>")?;
                f.write_str(include_str!("legend.html"))?;
            }
            view.lists(f)?;
        }
        f.write_str("</section>\n")
    }
}

/// One plan, as the parts of the page need it.
struct View<'a> {
    plan: &'a Summary,
    runs: Vec<Run>,
    findings: &'a [&'a Finding],
}

impl View<'_> {
    /// The findings about a pass of `steps`, with their indices.
    fn findings_on(&self, steps: &[StepSummary]) -> Vec<(usize, &Finding)> {
        let is_about = |finding: &Finding| {
            let mut passes =
                steps.iter().flat_map(|step| &step.passes).map(|&id| &self.plan.passes[id]);
            passes.any(|pass| match finding.use_site {
                Some(site) => site == pass.site,
                None => {
                    finding.pass.as_ref() == Some(&pass.name)
                        && finding.site.file == pass.declared.file
                }
            })
        };
        self.findings.iter().copied().enumerate().filter(|(_, finding)| is_about(finding)).collect()
    }
}

/// `part` as a percentage of `whole`.
fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
