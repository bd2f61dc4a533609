//! A courtyard at dusk: a tiled floor, pillars, lamps, crates and panes of glass.

use std::cell::RefCell;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Vec3, vec3};
use tilewise::prelude::*;
use wgpu::util::DeviceExt;

use crate::{Camera, Gpu, meshes};

/// The colour behind everything, which distant things fade into.
pub const SKY: [f32; 4] = [0.13, 0.16, 0.26, 1.0];

/// The things that a pass can draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// All that is opaque, but for the hero.
    World,
    /// The golden ball in the middle.
    Hero,
    /// The panes, from back to front.
    Glass,
}

/// Where a mesh stands, and how it looks.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Instance {
    centre: Vec3,
    /// About the vertical axis.
    turn: f32,
    half_size: Vec3,
    glow: f32,
    color: [f32; 4],
}

type Formats = (Option<Format>, Option<Format>, u32);

/// The scene's meshes, and a pipeline for those who want none of their own.
pub struct Scene {
    queue: wgpu::Queue,
    vertices: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// Each draw's layer, vertices and instances.
    draws: Vec<(Layer, Range<u32>, Range<u32>)>,
    camera: wgpu::Buffer,
    pipelines: RefCell<HashMap<Formats, (wgpu::RenderPipeline, wgpu::BindGroup)>>,
}

impl Scene {
    /// The layout of what [`Scene::draw`] draws, which `Vertex` in `scene.wgsl` takes.
    pub const VERTEX_BUFFERS: &[wgpu::VertexBufferLayout<'static>] = &[
        wgpu::VertexBufferLayout {
            array_stride: size_of::<meshes::Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        },
        wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
        },
    ];

    /// Builds the scene.
    pub fn new(gpu: &Gpu) -> Self {
        let (cube, sphere) = (meshes::cube(), meshes::sphere());
        let (cubes, spheres) =
            (0..cube.len() as u32, cube.len() as u32..(cube.len() + sphere.len()) as u32);
        let thing =
            |centre, half_size, turn, color| Instance { centre, turn, half_size, glow: 0.0, color };
        let mut solids = vec![
            thing(vec3(0.0, -0.5, 0.0), vec3(40.0, 0.5, 40.0), 0.0, [0.55, 0.52, 0.5, 1.0]),
            thing(vec3(0.0, 0.2, 0.0), vec3(1.1, 0.2, 1.1), 0.0, [0.75, 0.72, 0.68, 1.0]),
            thing(vec3(-2.6, 0.6, 1.6), Vec3::splat(0.6), 0.5, [0.75, 0.25, 0.2, 1.0]),
            thing(vec3(2.7, 0.45, -0.8), Vec3::splat(0.45), 1.1, [0.2, 0.45, 0.8, 1.0]),
            thing(vec3(2.7, 1.2, -0.8), Vec3::splat(0.3), 0.4, [0.3, 0.7, 0.45, 1.0]),
        ];
        solids.extend((0..7).map(|i| {
            thing(
                around(i) + Vec3::Y * 1.1,
                vec3(0.22, 1.1, 0.22),
                f32::from(i),
                [0.7, 0.66, 0.62, 1.0],
            )
        }));
        let lamp = |centre| Instance {
            glow: 1.0,
            ..thing(centre, Vec3::splat(0.25), 0.0, [1.0, 0.88, 0.62, 1.0])
        };
        let hero = thing(vec3(0.0, 1.3, 0.0), Vec3::splat(0.9), 0.0, [0.95, 0.68, 0.22, 1.0]);
        let panes = vec![
            thing(vec3(-0.6, 0.9, 2.6), vec3(0.9, 0.9, 0.03), 0.2, [0.3, 0.85, 0.95, 0.4]),
            thing(vec3(2.4, 0.7, 2.6), vec3(0.7, 0.7, 0.03), 0.9, [0.95, 0.35, 0.7, 0.4]),
        ];
        let (mut instances, mut draws) = (Vec::new(), Vec::new());
        for (layer, mesh, things) in [
            (Layer::World, cubes.clone(), solids),
            (Layer::World, spheres.clone(), Self::lamps().map(lamp).into()),
            (Layer::Hero, spheres, vec![hero]),
            (Layer::Glass, cubes, panes),
        ] {
            draws.push((
                layer,
                mesh,
                instances.len() as u32..(instances.len() + things.len()) as u32,
            ));
            instances.extend(things);
        }
        let buffer = |contents: &[u8], usage| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("scene"),
                contents,
                usage,
            })
        };
        Self {
            queue: gpu.queue.clone(),
            vertices: buffer(
                bytemuck::cast_slice(&[cube, sphere].concat()),
                wgpu::BufferUsages::VERTEX,
            ),
            instances: buffer(bytemuck::cast_slice(&instances), wgpu::BufferUsages::VERTEX),
            draws,
            camera: buffer(&[0; 80], wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST),
            pipelines: RefCell::default(),
        }
    }

    /// Where the lamps are.
    pub fn lamps() -> [Vec3; 7] {
        std::array::from_fn(|index| around(index as u8) + Vec3::Y * 2.45)
    }

    /// Draws `layers` with the pipeline that is set.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, layers: &[Layer]) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        for (_, vertices, instances) in
            self.draws.iter().filter(|(layer, ..)| layers.contains(layer))
        {
            pass.draw(vertices.clone(), instances.clone());
        }
    }

    /// Draws all that is opaque from the main camera, as an engine with pipelines of its own would.
    pub fn draw_lit(&self, pass: &mut DrawPass<'_>) {
        let device = pass.resources().device();
        let formats = (pass.color_formats()[0], pass.depth_format(), pass.samples());
        let mut pipelines = self.pipelines.borrow_mut();
        let (pipeline, group) =
            pipelines.entry(formats).or_insert_with(|| self.pipeline(device, formats));
        let Camera { view_projection, eye } = Camera::main(pass.size());
        self.queue.write_buffer(
            &self.camera,
            0,
            bytemuck::cast_slice(&[&view_projection.to_cols_array()[..], &eye.to_array()].concat()),
        );
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        self.draw(pass, &[Layer::World, Layer::Hero]);
    }

    fn pipeline(
        &self,
        device: &wgpu::Device,
        (color, depth, samples): Formats,
    ) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
        let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let buffers = &Vec::from_iter(Self::VERTEX_BUFFERS.iter().cloned().map(Some));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("scene"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("place"),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("lit"),
                compilation_options: Default::default(),
                targets: &[color.map(Into::into)],
            }),
            multiview_mask: None,
            cache: None,
        });
        let entries =
            &[wgpu::BindGroupEntry { binding: 0, resource: self.camera.as_entire_binding() }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("scene"),
            layout: &pipeline.get_bind_group_layout(0),
            entries,
        });
        (pipeline, group)
    }
}

/// The foot of one of the seven pillars.
fn around(index: u8) -> Vec3 {
    Vec3::X.rotate_y((f32::from(index) + 0.3) / 7.0 * TAU) * 5.2
}
