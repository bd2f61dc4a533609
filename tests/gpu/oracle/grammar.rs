//! Random WGSL expressions and statements, whose coordinates mostly come back to the pixel.
//!
//! A rule is WGSL in which `$X` stands for another symbol:
//!
//! | Symbol | Meaning |
//! |---|---|
//! | `U`, `P`, `I` | The pixel as a fraction of the size, as a position and as an index |
//! | `B`, `N`, `F` | A condition, a small integer and a small float |
//! | `T`, `Z`, `D` | A texture, its size as floats and as integers |
//! | `R`, `S` | A read and a statement |
//! | `k`, `f` | An integer and a float that are the same throughout one rule |

use fastrand::Rng;

/// The rules for one symbol.
struct Rules {
    leaves: &'static [&'static str],
    /// These keep a coordinate in place, at least in the reals.
    still: &'static [&'static str],
    /// These move it, or might.
    moving: &'static [&'static str],
}

const UV: Rules = Rules {
    leaves: &["uv", "uv", "(pos / $Z)", "held.uv"],
    still: &[
        "($P / $Z)",
        "($P * (1.0 / $Z))",
        "((vec2f($I) + 0.5) / $Z)",
        "(($U + $f) - $f)",
        "(($U * $f) / $f)",
        "(($U * 2.0 - 1.0) * 0.5 + 0.5)",
        "(1.0 - (1.0 - $U))",
        "saturate($U)",
        "clamp($U, 0.5 / $Z, 1.0 - 0.5 / $Z)",
        "fract($U)",
        "abs($U)",
        "$U.yx.yx",
        "vec2f($U.x, $U.y)",
        "mix($U, $U, 0.25)",
        "select($U, $U, $B)",
        "(mat2x2f(0.0, 1.0, 1.0, 0.0) * $U.yx)",
        "fma($U, vec2f(2.0), -uv)",
    ],
    moving: &[
        "($U + vec2f($F, $F) / $Z)",
        "($U + vec2f(vec2i($N, $N)) / $Z)",
        "($U + vec2f(0.0002, 0.0))",
        "($U * 1.0003)",
        "(($U - 0.5) * u.one + 0.5)",
        "($U + knob)",
        "($P / u.size)",
        "($P / vec2f(4093.0, 3.0))",
        "(vec2f($I) / $Z)",
        "(vec2f($I) / ($Z - 1.0))",
        "$U.yx",
        "vec2f($U.x, 1.0 - $U.y)",
        "min($U, vec2f(0.99))",
        "clamp($U, 1.0 / $Z, 1.0 - 1.0 / $Z)",
        "fract($U + 1.0 / $Z)",
        "($U % 1.0)",
        "quantizeToF16($U)",
        "($U + vec2f(cos($F), sin($F)) / $Z)",
        "mix($U, vec2f(0.5), u.zero)",
    ],
};

const POSITION: Rules = Rules {
    leaves: &["pos", "pos", "(uv * $Z)"],
    still: &[
        "($U * $Z)",
        "(vec2f($I) + 0.5)",
        "(floor($P) + 0.5)",
        "(ceil($P) - 0.5)",
        "(trunc($P) + 0.5)",
        "(round($P - 0.5) + 0.5)",
        "(($P - $f) + $f)",
        "(($P / $f) * $f)",
        "($P - fract($P) + 0.5)",
        "clamp($P, vec2f(0.5), $Z - 0.5)",
        "max($P, vec2f())",
        "(-(-$P))",
        "($Z - ($Z - $P))",
    ],
    moving: &[
        "($P + $F)",
        "($P - 0.5)",
        "($P + 0.4999)",
        "round($P)",
        "floor($P + $F)",
        "ceil($P + $F)",
        "trunc($P - $F)",
        "abs($P - $F)",
        "($P * 0.9999)",
        "($P + step(vec2f(4.0), $P))",
        "($P + sign($P - 2.5))",
        "($P + fract($P * 0.25))",
        "($P % $Z)",
        "min($P + $F, $Z - 1.0)",
        "clamp($P, vec2f($F), $Z - $F)",
        "(floor($P * 0.5) * 2.0 + 1.0)",
        "max($P, $P)",
    ],
};

const INDEX: Rules = Rules {
    leaves: &["p", "p", "p", "q", "held.at", "cursor", "row[1]"],
    still: &[
        "vec2i($P)",
        "vec2i(floor($P))",
        "vec2i(vec2u($P))",
        "vec2i($U * $Z)",
        "(($I + $k) - $k)",
        "(($I * 3) / 3)",
        "(($I * 2 + 1) / 2)",
        "(($I << vec2u(2)) >> vec2u(2))",
        "vec2i(vec2u($I) + 4294967295u + 1u)",
        "bitcast<vec2i>(bitcast<vec2u>($I))",
        "(~(~$I))",
        "($I & vec2i(65535))",
        "($I % $D)",
        "clamp($I, vec2i(), $D - 1)",
        "($D - 1 - ($D - 1 - $I))",
        "abs($I)",
        "vec2i($I.x, $I.y)",
        "select($I, $I, $B)",
        "array($I, $I)[$N & 1]",
        "Held($I, uv).at",
        "either($I, $I, $B)",
    ],
    moving: &[
        "($I + vec2i($N, $N))",
        "($I - vec2i($N, 0))",
        "($I + vec2i(0, $N))",
        "clamp($I + $N, vec2i(), $D - 1)",
        "min($I + $N, $D - 1)",
        "max($I - $N, vec2i())",
        "min($I, $D - 2)",
        "max($I, vec2i($N))",
        "vec2i(min(vec2u($I + $N), vec2u($D) - 1u))",
        "vec2i(vec2u($P - $F))",
        "vec2i($P + $F)",
        "vec2i(round($P + $F))",
        "(($I / 2) * 2)",
        "((($I - 3) / 2) * 2 + 3)",
        "($I + $I % 3)",
        "($I - ($I - 4) % 3)",
        "($I & vec2i(1023))",
        "($I ^ vec2i(1))",
        "(($I + $D + $N) % $D)",
        "abs($I - $N)",
        "$I.yx",
        "($D - 1 - $I)",
        "row[tap + $N]",
        "select($I, $I + $N, $I < $D - 1)",
    ],
};

const INTEGER: Rules = Rules {
    leaves: &["0", "1", "1", "(-1)", "2", "(-3)"],
    still: &["tap", "tap", "(-tap)", "i32($B)", "clamp(u.count, -1, 2)", "(p.x & 1)", "(tap / 2)"],
    moving: &["u.count", "(u.count % 3)", "i32($F)", "(tap * $N)", "(tap - $N)", "sign(u.count)"],
};

const FLOAT: Rules = Rules {
    leaves: &[
        "0.25", "0.49", "0.5", "(-0.5)", "0.51", "1.0", "(-1.0)", "1.05", "1.5", "0.01", "2.0",
    ],
    still: &[
        "select(1.05, $F, $B)",
        "f32(tap)",
        "(f32(tap) * 0.5)",
        "saturate(u.zero)",
        "textureLoad($T, $I, 0).y",
    ],
    moving: &["u.zero", "knob", "sin(pos.x)", "fract(pos.y * 0.3)", "sqrt(f32(abs(tap)))"],
};

const CONDITION: Rules = Rules {
    leaves: &["(u.count > 0)", "(p.x % 3 == 1)", "(uv.y < 0.4)", "NEVER", "(knob > 0.0)"],
    still: &[
        "(textureLoad($T, $I, 0).x > 0.5)",
        "(textureLoad($T, $I, 0).w < 0.7)",
        "all($I < $D)",
        "any($I >= $D - 1)",
        "any($U > vec2f(1.0))",
        "($I.x == p.x)",
        "($P.x <= pos.x)",
        "(tap < $N)",
        "(tap >= $N)",
        "($B && $B)",
        "($B || $B)",
        "(!$B)",
    ],
    moving: &[],
};

const READS: &[&str] = &[
    "textureLoad($T, $I, 0)",
    "textureLoad($T, $I, 0)",
    "textureLoad($T, vec2u($I), 0)",
    "textureSampleLevel($T, samp, $U, 0.0)",
    "textureSampleLevel($T, samp, $U, 0.0)",
];

const WIDE_READS: &[&str] = &[
    "textureSampleLevel($T, samp, $U, 0.0, vec2i(1, -2))",
    "textureSampleLevel($T, samp, $U - vec2f(1.0, 0.0) / $Z, 0.0, vec2i(1, 0))",
    "textureSampleLevel($T, samp, $U, $F)",
    "textureSampleGrad($T, samp, $U, vec2f($F, 0.0) / $Z, vec2f(0.0, 1.0) / $Z)",
    "textureGather(1, $T, samp, $U)",
    "textureGather(2, $T, samp, $U, vec2i(-1, 0))",
    // A level that does not exist gives stray values on GL.
    "textureLoad($T, $I, $N & u.last_level)",
];

const FRAGMENT_READS: &[&str] =
    &["textureSample($T, samp, $U)", "textureSampleBias($T, samp, $U, -0.5)"];

const SIMPLE: &[&str] = &[
    "add($R);",
    "add($R.xxyy);",
    "add(vec4f($R.z));",
    "add(vec4f($R[$N & 1]));",
    "add(vec4f(select($R.x, $R.w, $B)));",
    "add(vec4f($R[i32(all(p < $D))]));",
    "q = $I;",
    "q.y = $I.y;",
    "cursor = $I;",
    "held = Held($I, $U);",
    "held.uv = $U;",
    "row[$N & 1] = $I;",
    "put(&q, $I);",
    "hold(&held, $I);",
    "tap = $N;",
];

const COMPOUND: &[&str] = &[
    "if $B { $S }",
    "if $B { $S } else { $S }",
    "if $B { $S $X }",
    "switch $N { case 0: { $S } case 1, 2: { if $B { break; } $S } default: { $S } }",
    "for (var i = -1; i <= 1; i++) { tap = i; $L }",
    "for (var i = 0; i < 3 && $B; i++) { tap = i; $L }",
    "for (var i = 0; i < u.count && i <= 2; i++) { tap = i; add(textureLoad($T, p + i, 0)); $L }",
    "for (var i = 2; !(i < -1 || $B); i--) { tap = i; add(textureLoad($T, p - i, 0)); $L }",
    "for (var i = 0; i < 2 || i < u.count; i++) { tap = i; $L }",
    "for (var i = 0; i < 3 && advance(&i); i++) { add(textureLoad($T, p + i, 0)); }",
    "for (var x = -1.0; x < 1.2; x += 0.75) { add(textureSampleLevel($T, samp, $U + x / $Z, 0.0)); }",
    "{ var i = 0; loop { $L continuing { i++; tap = i; break if i >= 3 || $B; } } }",
    "{ var i = 0; while i < u.count { i++; $L } }",
];

/// Expands symbols within one function.
pub struct Grammar<'a> {
    pub rng: &'a mut Rng,
    /// How often a rule that moves a coordinate is taken.
    pub wildness: f32,
    pub textures: &'a [&'a str],
    pub is_fragment: bool,
    /// The statement that leaves the function.
    pub exit: &'a str,
    /// The helpers that may be called.
    pub helpers: usize,
}

impl Grammar<'_> {
    /// Replaces the symbols in `rule`, nesting at most `depth` more rules.
    pub fn expand(&mut self, rule: &str, depth: u32) -> String {
        let integer = self.pick(&["1", "7", "65536", "2147483647"]);
        let float = self.pick(&["0.1", "3.0", "0.7", "17.3", "1000.0", "70000.0", "2e7"]);
        let mut parts = rule.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (symbol, rest) = part.split_at(1);
            text += &match symbol {
                "k" => integer.to_owned(),
                "f" => float.to_owned(),
                _ => self.symbol(symbol, depth),
            };
            text += rest;
        }
        text
    }

    fn pick<'r>(&mut self, rules: &[&'r str]) -> &'r str {
        rules[self.rng.usize(..rules.len())]
    }

    fn chance(&mut self, share: f32) -> bool {
        self.rng.f32() < share
    }

    fn symbol(&mut self, symbol: &str, depth: u32) -> String {
        let rules = match symbol {
            "U" => UV,
            "P" => POSITION,
            "I" => INDEX,
            "N" => INTEGER,
            "F" => FLOAT,
            "B" => CONDITION,
            "T" => return self.pick(self.textures).to_owned(),
            "Z" => return self.expand("vec2f(textureDimensions($T))", 0),
            "D" => return self.expand("vec2i(textureDimensions($T))", 0),
            "R" => {
                let rule = self.read();
                return self.expand(rule, 3);
            }
            "S" => return (0..self.rng.u32(1..3)).map(|_| self.statement(depth) + "\n").collect(),
            "L" => {
                let rule = self.pick(&["$S", "$S if $B { break; }", "if $B { continue; } $S"]);
                return self.expand(rule, depth);
            }
            "X" if self.is_fragment && self.chance(0.3) => return "discard;".to_owned(),
            "X" => return self.exit.to_owned(),
            _ => panic!("`${symbol}` has no rules"),
        };
        let choices = if depth == 0 || self.chance(0.3) {
            rules.leaves
        } else if !rules.moving.is_empty() && self.chance(self.wildness) {
            rules.moving
        } else {
            rules.still
        };
        let rule = self.pick(choices);
        self.expand(rule, depth.saturating_sub(1))
    }

    /// The rule for one read.
    pub fn read(&mut self) -> &'static str {
        if self.chance(self.wildness / 2.0) {
            self.pick(WIDE_READS)
        } else if self.is_fragment && self.chance(0.1) {
            self.pick(FRAGMENT_READS)
        } else {
            self.pick(READS)
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        if depth > 0 && self.chance(0.4) {
            let rule = self.pick(COMPOUND);
            return self.expand(rule, depth - 1);
        }
        let rule = if self.helpers > 0 && self.chance(0.2) {
            &format!("helper{}($T, $U, pos, &q);", self.rng.usize(..self.helpers))
        } else if self.is_fragment && self.chance(0.02) {
            "add(abs(dpdx($R)));"
        } else if self.chance(0.25) {
            SIMPLE[0]
        } else {
            self.pick(SIMPLE)
        };
        self.expand(rule, 2)
    }
}
