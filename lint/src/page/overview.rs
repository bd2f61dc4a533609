//! What a frame costs as a whole, and the lists under its grid.

use std::fmt::{self, Formatter};

use super::text::{Prose, Text};
use super::{View, percent};
use crate::cost::{Bytes, Traffic};
use crate::plan::{counted, letter};
use crate::words;

impl View<'_> {
    pub(super) fn figures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (plan, cost) = (self.plan, self.plan.cost());
        let [width, height] = plan.size;
        f.write_str("<div class=figures>")?;
        for (figure, caption) in [
            (Bytes(cost.bytes).to_string(), format!("a frame at {width}×{height}")),
            (format!("{:.2} GB/s", cost.gigabytes_per_second()), format!("at {} fps", plan.fps)),
            (format!("{:.1}", cost.trips()), "trips".to_owned()),
            (
                words::count(plan.steps.len(), "step"),
                format!("from {}", words::count(plan.passes.len(), "pass")),
            ),
            (
                Bytes(plan.memory).to_string(),
                format!("in {}", words::count(plan.textures, "texture")),
            ),
        ] {
            write!(f, "<div><b>{figure}</b><small>{caption}</small></div>")?;
        }
        f.write_str("<div class=compare>")?;
        let rows = match plan.replanned {
            Some(planned) => [("Submitted", plan.traffic), ("Planned", planned)],
            None => [("Reference", plan.reference), ("Planned", plan.traffic)],
        };
        let [before, after] = rows.map(|(_, traffic)| traffic.bytes());
        for (name, traffic) in rows {
            write!(f, "<small>{name}</small>")?;
            stack(f, traffic, before.max(after))?;
            write!(f, "<span>{}</span>", Bytes(traffic.bytes()))?;
        }
        let change = match after < before {
            true => format!("{:.0}% less, by a model", percent(before - after, before)),
            false => "A model".to_owned(),
        };
        write!(f, "<small class=model>{change} of uncompressed traffic</small></div></div>")
    }

    /// The whole frame in one line, which leads to the costly steps of a long one.
    pub(super) fn strip(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The grid's headings do the same for keyboards and screen readers.
        f.write_str("<div class=strip aria-hidden=true>")?;
        for (index, step) in self.plan.steps.iter().enumerate() {
            let chain = step.chain.map(|chain| format!("{chain}: ")).unwrap_or_default();
            let (bytes, label) = (step.traffic.bytes(), Text(chain + &step.label()));
            write!(
                f,
                "<span data-pick=s{index} style='flex-grow:{:.3}' title='{}. {label}: {}'><i>{label}</i></span>",
                percent(bytes, self.plan.traffic.bytes()),
                index + 1,
                Bytes(bytes),
            )?;
        }
        f.write_str("</div>")
    }

    /// The switches, the culled passes and the fused shaders.
    pub(super) fn lists(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plan = self.plan;
        if !plan.switches.is_empty() {
            f.write_str(
                "<h2>Switches <small>what this plan assumes, each against its other side</small></h2>\
                 <table class='card switches'>",
            )?;
            for (index, switch) in plan.switches.iter().enumerate() {
                write!(
                    f,
                    "<tr><th scope=row><span class=switch>{}</span> {}<td>{}<td>{}",
                    letter(index),
                    Prose(&switch.condition),
                    Text(plan.effect_of(switch).unwrap_or_default()),
                    plan.price_of(switch),
                )?;
            }
            f.write_str("</table>")?;
        }
        if !plan.culled.is_empty() {
            let names = Text(counted(plan.culled.iter().cloned()).join(", "));
            write!(
                f,
                "<h2>Culled <small>nothing uses their results</small></h2><p class=card>{names}</p>"
            )?;
        }
        if plan.steps.iter().any(|step| !step.shaders.is_empty()) {
            f.write_str("<h2>Fused shaders</h2>")?;
        }
        for (number, step) in (1..).zip(&plan.steps) {
            for wgsl in &step.shaders {
                write!(
                    f,
                    "<details class=card><summary>{number}. {} <small>{} of WGSL</small></summary>\
                     <pre tabindex=0>{}</pre></details>",
                    Text(step.label()),
                    words::count(wgsl.lines().count(), "line"),
                    Text(wgsl.trim_end()),
                )?;
            }
        }
        Ok(())
    }
}

/// Each kind of traffic, with its name and its class.
pub(super) fn kinds(traffic: Traffic) -> impl Iterator<Item = (&'static str, &'static str, u64)> {
    let Traffic { load, store, sampled, copied } = traffic;
    let all = [
        ("loaded", "load", load),
        ("stored", "store", store),
        ("sampled", "read", sampled),
        ("copied", "copy", copied),
    ];
    all.into_iter().filter(|&(.., bytes)| bytes > 0)
}

/// A bar of `traffic` by kind, which `most` bytes would fill.
pub(super) fn stack(f: &mut Formatter<'_>, traffic: Traffic, most: u64) -> fmt::Result {
    f.write_str("<span class=stack>")?;
    for (name, class, bytes) in kinds(traffic) {
        let width = percent(bytes, most);
        write!(
            f,
            "<i class={class} style='width:{width:.1}%' title='{} {name}'></i>",
            Bytes(bytes)
        )?;
    }
    f.write_str("</span>")
}
