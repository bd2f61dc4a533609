//! `cargo tilewise shader`.

use std::path::Path;

use tilewise_lint::report::{self, json};
use tilewise_lint::shader::analysis::{
    self, Analysis, Coverage, Footprint, TextureReads, VertexStage,
};
use tilewise_lint::shader::dialect::{self, Context};
use tilewise_lint::shader::{Shader, ShaderError, ShaderStage};
use tilewise_lint::words;

use crate::args::{self, MessageFormat};
use crate::output::Output;
use crate::{Failure, Status};

pub fn run(args: &args::Shader, output: &mut Output) -> Result<Status, Failure> {
    if let Some(folder) = args.includes.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::Other(format!("`{}` is not a folder", folder.display())));
    }
    let def = |def: &String| {
        def.split_once('=')
            .map_or((def.clone(), None), |(name, value)| (name.to_owned(), Some(value.to_owned())))
    };
    let context =
        Context { defs: args.defs.iter().map(def).collect(), includes: args.includes.clone() };
    let load = |path: &Path| {
        dialect::load(path, &path.to_string_lossy(), &context).map_err(|error| failure(path, error))
    };
    let shader = load(&args.file)?;
    if args.print_wgsl {
        output.result(shader.to_wgsl().map_err(|error| failure(&args.file, error))?.text);
        return Ok(Status::Clean);
    }
    let is_same_file = |other: &Path| other.canonicalize().ok() == args.file.canonicalize().ok();
    let other = args
        .vertex
        .as_ref()
        .filter(|(file, _)| !is_same_file(file))
        .map(|(file, _)| load(file))
        .transpose()?;
    let elsewhere = other.as_ref().map(|other| context.unused_defs(other));
    for name in context.unused_defs(&shader) {
        if elsewhere.as_ref().is_none_or(|unused| unused.contains(&name)) {
            output.remark(format_args!("warning: the shader never mentions the def `{name}`"));
        }
    }
    let home = other.as_ref().unwrap_or(&shader);
    let vertex = match (
        entries(home, &[ShaderStage::Vertex], args.vertex.as_ref().map(|(_, entry)| entry))?
            .as_slice(),
        home,
    ) {
        ([], _) => VertexStage::BuiltIn,
        (&[entry], shader) => VertexStage::Fullscreen { shader, entry, vertices: None },
        (several, _) => {
            let names = words::list(several.iter().map(|&entry| home.entry_name(entry)), "and");
            return Err(Failure::Other(format!(
                "the shader has the vertex entries {names}; choose one with `--vertex FILE:ENTRY`"
            )));
        }
    };
    let chosen =
        entries(&shader, &[ShaderStage::Fragment, ShaderStage::Compute], args.entry.as_ref())?;
    if chosen.is_empty() {
        return Err(Failure::Other(format!(
            "`{}` has no fragment or compute entry",
            args.file.display()
        )));
    }
    for entry in chosen {
        let analysis = analysis::analyze(&shader, Some(entry), vertex);
        match output.format {
            MessageFormat::Json => analysis.textures.iter().for_each(|reads| {
                output.result(json::texture_reads(&shader, entry, &analysis, reads))
            }),
            _ => print(&shader, entry, &analysis, output),
        }
    }
    Ok(Status::Clean)
}

fn failure(path: &Path, error: ShaderError) -> Failure {
    let file = path.to_string_lossy();
    let place = match error.excerpts.is_empty() && !error.message.contains(&*file) {
        true => format!("  --> {file}"),
        false => report::excerpts(&error.excerpts),
    };
    Failure::Other(format!("{error}\n{place}").trim_end().to_owned())
}

/// The entry points of these `stages`, or the one of them that has `name`.
fn entries(
    shader: &Shader,
    stages: &[ShaderStage],
    name: Option<&String>,
) -> Result<Vec<usize>, Failure> {
    let all = shader
        .module
        .entry_points
        .iter()
        .enumerate()
        .filter(|(_, entry)| stages.contains(&entry.stage));
    let chosen: Vec<_> = all
        .clone()
        .filter(|&(index, _)| name.is_none_or(|name| name == shader.entry_name(index)))
        .map(|(index, _)| index)
        .collect();
    match name.filter(|_| chosen.is_empty()) {
        None => Ok(chosen),
        Some(name) => {
            let names: Vec<_> = all.map(|(index, _)| shader.entry_name(index)).collect();
            let hint = if names.is_empty() {
                String::new()
            } else {
                format!("; {}", words::suggest(name, &names))
            };
            let stage = format!("{:?}", stages[0]).to_lowercase();
            Err(Failure::Other(format!(
                "`{}` has no {stage} entry named `{name}`{hint}",
                shader.source.name
            )))
        }
    }
}

fn print(shader: &Shader, entry: usize, analysis: &Analysis, output: &mut Output) {
    let name = shader.entry_name(entry);
    let (entry, bold) =
        (&shader.module.entry_points[entry], clap::builder::styling::Style::new().bold());
    let coverage = match analysis.coverage {
        _ if entry.stage == ShaderStage::Compute => "a compute entry",
        Coverage::Full(_) => "covers the target",
        Coverage::Partial(_) => "leaves pixels uncovered",
        Coverage::Unknown(_) => "is not proven to cover the target",
    };
    let effects = [
        (analysis.discard.is_some(), "can discard"),
        (analysis.derivatives, "takes derivatives, if only to choose a mip"),
        (analysis.writes_depth, "writes depth"),
        (analysis.side_effects, "has side effects"),
        (analysis.textures.is_empty(), "reads no texture"),
    ];
    let facts = std::iter::once(coverage)
        .chain(effects.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)));
    output.result(format_args!("{bold}{}{bold:#}: {}\n", name, Vec::from_iter(facts).join(", ")));
    for reads in &analysis.textures {
        output.result(format_args!(
            "{bold}{}{bold:#}: {}",
            shader.name(reads.texture),
            describe(shader, reads)
        ));
        output.result(format_args!("{}\n", report::excerpts(&shader.evidence(reads))));
    }
}

fn describe(shader: &Shader, reads: &TextureReads) -> String {
    let mut text = reads.footprint.name().to_owned();
    if let Footprint::Neighborhood { radius: Some(radius) } = reads.footprint {
        text += &format!(" of radius {radius}");
    }
    if reads.footprint == Footprint::Pixel {
        text += " at the target's size";
    }
    if !reads.same_size.is_empty() {
        text += &format!(
            ", given the size of {}",
            words::list(reads.same_size.iter().map(|&other| shader.name(other)), "and")
        );
    }
    match reads.channel_names().as_str() {
        "" => text + ", no channel used",
        channels => text + ", channels " + channels,
    }
}
