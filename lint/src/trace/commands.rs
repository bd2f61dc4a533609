//! Turns the commands of a submission into ops.

use super::objects::Objects;
use super::passes::Encoder;
use super::records::{Place, Record};
use super::schema::{
    self, Address, Aspect, Color, Command, DepthStencil, Extent, Raw, Texels, word,
};
use super::shaders::Shaders;
use super::work::{How, Op, Ops, Piece, Span, Use};
use crate::frame::{Load, PassKind, Rect, Slot, Store};
use crate::plan::Plane;

pub(super) struct Commands<'a> {
    pub objects: &'a Objects,
    pub shaders: &'a Shaders,
    pub record: &'a Record<'a>,
}

impl Commands<'_> {
    /// What `command` does. What cannot be followed is an unknown op.
    pub fn ops(&self, command: &Command<'_>) -> Vec<Op> {
        self.follow(command).unwrap_or_else(|| vec![Op::unknown(self.record.place())])
    }

    fn place(&self, raw: Raw<'_>) -> Place {
        self.record.place_of(raw.get_ron())
    }

    fn buffer(&self, id: Option<Address>, how: How) -> Option<Use> {
        Some(Use::new(Piece::whole(&self.objects.buffers.get(&id?)?.object), how))
    }

    fn follow(&self, command: &Command<'_>) -> Option<Vec<Op>> {
        let encoder = || Encoder::new(self.objects, self.shaders);
        let on_buffers = |name, src, dst| {
            let uses = [self.buffer(src, How::Read), self.buffer(schema::address(dst), How::Write)];
            vec![Op::new(
                name,
                PassKind::Raw,
                self.place(dst),
                uses.into_iter().flatten().collect(),
            )]
        };
        Some(match command {
            Command::RunRenderPass {
                pass,
                color_attachments,
                depth_stencil_attachment,
                occlusion_query_set,
            } => {
                let drawn =
                    Some(encoder().draws(&pass.commands)).filter(|drawn| !drawn.is_unknown)?;
                let uses =
                    self.attachments(color_attachments, depth_stencil_attachment.as_ref())?;
                let name =
                    schema::label(pass.label).or_else(|| drawn.pipeline.as_ref()?.label.clone());
                let mut op = Op::new(
                    &name.unwrap_or_default(),
                    PassKind::Draw,
                    self.place(pass.label),
                    uses,
                );
                op.has_effects = occlusion_query_set.is_some();
                drawn.fill(&mut op, self.shaders);
                vec![op]
            }
            Command::RunComputePass { pass } => encoder().dispatches(
                &pass.commands,
                schema::label(pass.label).as_deref(),
                self.place(pass.label),
            ),
            Command::CopyTextureToTexture { src, dst, size } => self.copy(src, dst, *size)?,
            Command::CopyBufferToTexture { src, dst, size } => {
                self.upload(self.buffer(Some(src.buffer), How::Read)?.piece, dst, *size)?
            }
            Command::CopyTextureToBuffer { src, dst, size } => {
                let readback = |piece| {
                    let uses = [Use::new(piece, How::Read)].into_iter();
                    let uses = uses.chain(self.buffer(Some(dst.buffer), How::Write));
                    Op::new("readback", PassKind::Readback, self.place(src.texture), uses.collect())
                };
                self.texels(src, *size)?.into_iter().map(readback).collect()
            }
            Command::CopyBufferToBuffer { src, dst } => on_buffers("buffer copy", Some(*src), dst),
            Command::ClearBuffer { dst } => on_buffers("buffer write", None, dst),
            Command::ClearTexture { dst, subresource_range } => {
                let object = self.objects.textures.get(&schema::address(dst)?)?;
                let mut piece = Objects::range(object, subresource_range, None)?;
                piece.span.is_vague |= word(subresource_range.aspect) != "all";
                let uses = (!piece.is_material()).then(|| vec![Use::new(piece, How::Overwrite)]);
                Vec::from_iter(
                    uses.map(|uses| Op::new("clear", PassKind::Clear, self.place(dst), uses)),
                )
            }
            Command::RunRayTracingPass {} => return None,
            Command::WriteTimestamp {} | Command::PushDebugGroup(_) | Command::PopDebugGroup => {
                Vec::new()
            }
        })
    }

    fn attachments(
        &self,
        colors: &[Option<Color<'_>>],
        depth: Option<&DepthStencil<'_>>,
    ) -> Option<Vec<Use>> {
        let attached = |view: &Address, slice: Option<u32>| {
            let mut piece = self.objects.viewed(view)?;
            let texture = piece.object.texture.filter(|texture| texture.is_target())?;
            if slice.is_some_and(|slice| slice >= texture.layers) {
                return None;
            }
            piece.span.layer = slice.or(piece.span.layer);
            // Multiview draws to several layers at once.
            piece.span.is_vague |= piece.span.layer.is_none() && texture.layers > 1;
            Some(piece)
        };
        let mut uses = Vec::new();
        for (index, color) in (0..).zip(colors.iter().flatten()) {
            let how =
                How::Attach(Slot::Color(index), Some(self.written(color.load_op, color.store_op)?));
            uses.push(Use::new(attached(&color.view, color.depth_slice)?, how));
            if let Some(view) = &color.resolve_target {
                uses.push(Use::new(attached(view, None)?, How::Resolve));
            }
        }
        if let Some(DepthStencil { view, depth, stencil }) = depth {
            let piece = attached(view, None)?;
            for plane in piece.object.texture?.planes() {
                let (slot, aspect) = match plane {
                    Plane::Main => (Slot::Depth, depth),
                    Plane::Stencil => (Slot::Stencil, stencil),
                };
                let ops = match aspect {
                    Aspect::ReadOnly => None,
                    Aspect::Operational(ops) => Some(self.written(ops.load, ops.store)?),
                };
                uses.push(Use::new(piece.clone(), How::Attach(slot, ops)));
            }
        }
        Some(uses).filter(|uses| !uses.is_empty())
    }

    fn written(&self, load: Raw<'_>, store: Raw<'_>) -> Option<Ops> {
        let op = super::formats::named;
        let place = |raw| self.record.place_of(word(raw));
        Some(Ops {
            load: (op(word(load), &[Load::Load, Load::Clear, Load::DontCare])?, place(load)),
            store: (
                super::formats::named(word(store), &[Store::Store, Store::Discard])?,
                place(store),
            ),
        })
    }

    /// The layers that a copy reaches.
    fn texels(&self, texels: &Texels<'_>, size: Extent) -> Option<Vec<Piece>> {
        let object = self.objects.textures.get(&schema::address(texels.texture)?)?;
        let (texture, mip, at) = (object.texture?, texels.mip_level, &texels.origin);
        let end =
            at.z.checked_add(size.layers)
                .filter(|&end| end <= texture.layers && mip < texture.mips)?;
        // No pass draws to a compressed texture, whose copies may reach beyond a small mip.
        if texture.format.is_none() || size.width == 0 || size.height == 0 {
            return Some(Vec::new());
        }
        let (rect, whole) =
            (Rect { origin: [at.x, at.y], size: [size.width, size.height] }, texture.mip_size(mip));
        if (0..2).any(|axis| rect.origin[axis].saturating_add(rect.size[axis]) > whole[axis]) {
            return None;
        }
        let span = |layer| Span {
            mip: (texture.mips > 1).then_some(mip),
            layer: (texture.layers > 1).then_some(layer),
            rect: (rect.size != whole).then_some(rect),
            format: None,
            is_vague: word(texels.aspect) != "all" && texture.planes().len() > 1,
        };
        Some((at.z..end).map(|layer| Piece { object: object.clone(), span: span(layer) }).collect())
    }

    fn copy(&self, src: &Texels<'_>, dst: &Texels<'_>, size: Extent) -> Option<Vec<Op>> {
        let layers = self.texels(src, size)?.into_iter().zip(self.texels(dst, size)?);
        Some(layers.map(|(from, to)| copy("copy", self.place(src.texture), from, to)).collect())
    }

    /// A copy from the buffer `from`. One to a material changes nothing that is followed.
    pub fn upload(&self, from: Piece, dst: &Texels<'_>, size: Extent) -> Option<Vec<Op>> {
        let layers = self.texels(dst, size)?.into_iter().filter(|to| !to.is_material());
        Some(layers.map(|to| copy("upload", self.place(dst.texture), from.clone(), to)).collect())
    }
}

fn copy(name: &str, place: Place, from: Piece, to: Piece) -> Op {
    let how = if to.span.rect.is_some() { How::Write } else { How::Overwrite };
    Op::new(name, PassKind::Copy, place, vec![Use::new(from, How::Read), Use::new(to, how)])
}
