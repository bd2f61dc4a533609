//! A fountain of sparks: a compute pass moves them and decides how many are drawn.

use tilewise::prelude::*;
use tilewise_examples::Camera;

const WORKGROUPS: u32 = 1;
const COUNT: u64 = WORKGROUPS as u64 * 128;

/// The simulation's state before its first step.
pub fn unborn(device: &wgpu::Device) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("sparks"),
        size: COUNT * 32,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}

#[compute_pass(shader = "simulate.wgsl")]
struct Simulate {
    #[write]
    state: Buffer,
    #[write]
    burning: Buffer,
    #[write]
    arguments: Buffer,
    #[dispatch]
    workgroups: u32,
}

/// Takes one step. Returns the `burning` and `arguments` of [`Sparks`].
pub fn simulate(g: &Graph<'_>, state: &wgpu::Buffer) -> (Buffer, Buffer) {
    // A new buffer holds zeros, so the count needs no reset.
    let (burning, arguments) = (g.buffer(COUNT * 16), g.buffer(16));
    g.add(Simulate { state: g.import_buffer(state), burning, arguments, workgroups: WORKGROUPS });
    (burning, arguments)
}

/// Adds the sparks' light.
#[raster_pass(shader = "sparks.wgsl", mesh, topology = TriangleStrip, blend = Add)]
pub struct Sparks {
    #[color]
    pub color: Target,
    #[depth(read_only)]
    pub depth: Target,
    #[read]
    pub burning: Buffer,
    #[read]
    pub arguments: Buffer,
    #[uniform]
    pub camera: Camera,
}

impl Draw for Sparks {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] =
        &[wgpu::VertexBufferLayout {
            array_stride: 16,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4],
        }];

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        let (burning, arguments) = (pass.buffer(self.burning), pass.buffer(self.arguments));
        pass.set_vertex_buffer(0, burning.slice(..));
        pass.draw_indirect(arguments, 0);
    }
}
