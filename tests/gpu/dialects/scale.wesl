import super::lib::input::texel;

@fragment
fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    @if(SCALED) {
        return texel(at) * constants::FACTOR;
    } @else {
        return texel(at);
    }
}
