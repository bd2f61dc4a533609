// Moves the sparks, and lists those that are burning for an indirect draw.

struct Spark {
    position: vec3f,
    // Seconds left. A spark is dark for its last half second.
    life: f32,
    velocity: vec3f,
    births: u32,
}

struct Arguments {
    vertices: u32,
    instances: atomic<u32>,
    first_vertex: u32,
    first_instance: u32,
}

@group(0) @binding(0) var<storage, read_write> state: array<Spark>;
@group(0) @binding(1) var<storage, read_write> burning: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> arguments: Arguments;

const LIFE = 2.0;
const GRAVITY = vec3f(0.0, -3.5, 0.0);

fn random(seed: u32) -> f32 {
    var bits = seed * 747796405u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    return f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0;
}

@compute @workgroup_size(128)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    var spark = state[id.x];
    var step = 1.0 / 60.0;
    if spark.life <= 0.0 {
        let seed = (spark.births * arrayLength(&state) + id.x) * 4u;
        // The first sparks start part of the way, so that the fountain is full at once.
        step = select(step, random(seed + 3u) * LIFE, spark.births == 0u);
        let angle = random(seed) * radians(360.0);
        let outwards = vec2f(cos(angle), sin(angle)) * (0.2 + random(seed + 1u) * 0.8);
        let velocity = vec3f(outwards.x, 2.2 + random(seed + 2u), outwards.y);
        spark = Spark(vec3f(-2.6, 1.2, 1.6), LIFE, velocity, spark.births + 1u);
    }
    spark.position += (spark.velocity + GRAVITY * step / 2.0) * step;
    spark.velocity += GRAVITY * step;
    spark.life -= step;
    state[id.x] = spark;

    if spark.life > 0.5 {
        burning[atomicAdd(&arguments.instances, 1u)] = vec4f(spark.position, (spark.life - 0.5) / (LIFE - 0.5));
    }
    if id.x == 0u {
        arguments.vertices = 4u;
    }
}
