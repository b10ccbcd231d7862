// For each stage's radix, `transformRADIX`: the transform of so many points in registers, from butterflies of up to five.

const TAU = 6.283185307179586;

// Times −i.
fn turned(a: vec2<f32>) -> vec2<f32> {
    return vec2(a.y, -a.x);
}

fn butterfly1(a: vec2<f32>) -> array<vec2<f32>, 1> {
    return array(a);
}

fn butterfly2(a: vec2<f32>, b: vec2<f32>) -> array<vec2<f32>, 2> {
    return array(a + b, a - b);
}

fn butterfly3(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>) -> array<vec2<f32>, 3> {
    let even = a - 0.5 * (b + c);
    let odd = sqrt(0.75) * turned(b - c);
    return array(a + (b + c), even + odd, even - odd);
}

fn butterfly4(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>, d: vec2<f32>) -> array<vec2<f32>, 4> {
    let odd = turned(b - d);
    return array((a + c) + (b + d), (a - c) + odd, (a + c) - (b + d), (a - c) - odd);
}

fn butterfly5(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>, d: vec2<f32>, e: vec2<f32>) -> array<vec2<f32>, 5> {
    const COSINES = vec2(cos(TAU / 5), cos(2 * TAU / 5));
    const SINES = vec2(sin(TAU / 5), sin(2 * TAU / 5));
    let sums = mat2x2(b + e, c + d);
    let gaps = mat2x2(turned(b - e), turned(c - d));
    let even = mat2x2(a + sums * COSINES, a + sums * COSINES.yx);
    let odd = mat2x2(gaps * SINES, gaps * vec2(SINES.y, -SINES.x));
    return array(a + sums[0] + sums[1], even[0] + odd[0], even[1] + odd[1], even[1] - odd[1], even[0] - odd[0]);
}
#for stage in stages | unique(attribute="radix")
#set rows, columns = stage.factors

// The points are a matrix. Its columns are transformed, each entry is turned, and then its rows are transformed.
fn transform{{ stage.radix }}(x: array<vec2<f32>, {{ stage.radix }}>) -> array<vec2<f32>, {{ stage.radix }}> {
#for column in range(columns)
    let column{{ column }} = butterfly{{ rows }}({% for row in range(rows) %}x[{{ row * columns + column }}], {% endfor %});
#endfor
#for row in range(rows)
    let row{{ row }} = butterfly{{ columns }}(
#for column in range(columns)
#set angle = "-TAU * " ~ row * column ~ " / " ~ stage.radix
#if row * column == 0
        column{{ column }}[{{ row }}],
#elif 4 * row * column == stage.radix
        turned(column{{ column }}[{{ row }}]),
#else
        times(column{{ column }}[{{ row }}], vec2(cos({{ angle }}), sin({{ angle }}))),
#endif
#endfor
    );
#endfor
    return array({% for k in range(stage.radix) %}row{{ k % rows }}[{{ k // rows }}], {% endfor %});
}
#endfor
