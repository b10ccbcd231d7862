// An array `name` of quads that tiles are loaded from or stored in: in workgroup memory, or without `quads` a table.
//
//   name_at(quad), name_entry(index)     read a quad, or one number
//   set_name(quad, value)                writes a quad of f16
//   set_name_bits(quad, bits)            writes two, from an even one on, given their bits
//   left_in_name(first, pitch)           loads an operand whose rows lie `pitch` apart; so does right_in_name
//   transposed_left_in_name(first, pitch)    the same where it is the columns that do; so does transposed_right_in_name
//   store_in_name(first, pitch, sums)    stores `Sums` in an array of f32, or `HalfSums` in one of f16
//
// Vulkan's matrices load from vectors, and Metal's only from scalars. Emulated f16 are packed in pairs.
#set halves = type == "f16"
#set number = "Half" if halves else "f32"
#set packed = tiles == "emulated" and halves
#set each = 1 if tiles == "vectors" else 2 if packed else 4
#set element = "vec4<" ~ type ~ ">" if each == 1 else "u32" if packed else type
#if quads
var<workgroup> {{ name }}: array<{{ element }}, {{ each }}u * u32({{ quads }})>;
#else
var<storage, read> {{ name }}: array<{{ element }}>;
#endif

fn {{ name }}_at(quad: u32) -> vec4<{{ number }}> {
#if each == 1
    return {{ name }}[quad];
#elif packed
    return as_halves(vec2({{ name }}[2u * quad], {{ name }}[2u * quad + 1u]));
#else
    return vec4({% for k in range(4) %}{{ name }}[4u * quad + {{ k }}u], {% endfor %});
#endif
}

fn {{ name }}_entry(index: u32) -> {{ number }} {
#if each == 1
    return {{ name }}[index / 4u][index % 4u];
#elif packed
    return unpack2x16float({{ name }}[index / 2u] >> (index % 2u * 16u)).x;
#else
    return {{ name }}[index];
#endif
}

#if quads and halves
fn set_{{ name }}(quad: u32, value: vec4<Half>) {
#if each == 1
    {{ name }}[quad] = value;
#elif packed
    {{ name }}[2u * quad] = pack2x16float(value.xy);
    {{ name }}[2u * quad + 1u] = pack2x16float(value.zw);
#else
#for k in range(4)
    {{ name }}[4u * quad + {{ k }}u] = value[{{ k }}];
#endfor
#endif
}

fn set_{{ name }}_bits(quad: u32, bits: vec4<u32>) {
    set_{{ name }}(quad, as_halves(bits.xy));
    set_{{ name }}(quad + 1u, as_halves(bits.zw));
}
#endif

#if quads
fn store_in_{{ name }}(first: u32, pitch: u32, stored: {{ "HalfSums" if halves else "Sums" }}) {
#if tiles != "emulated"
    let place = {{ each }}u * first;
    let stride = {{ each }}u * pitch;
    coopStoreT(stored, &{{ name }}[place], stride);
#elif packed
    {{ name }}[2u * (first + own_tile_row * pitch) + own_tile_pair] = pack2x16float(stored);
#else
    let place = 4u * (first + own_tile_row * pitch) + 2u * own_tile_pair;
    {{ name }}[place] = stored.x;
    {{ name }}[place + 1u] = stored.y;
#endif
}
#endif

#if halves and tiles != "emulated"
#for side in ["Left", "Right"]
#for order, load in [("", "coopLoadT"), ("transposed_", "coopLoad")]
fn {{ order }}{{ side | lower }}_in_{{ name }}(first: u32, pitch: u32) -> {{ side }} {
    return {{ load }}<{{ side }}>(&{{ name }}[{{ each }}u * first], {{ each }}u * pitch);
}
#endfor
#endfor
#elif halves
fn left_in_{{ name }}(first: u32, pitch: u32) -> Left {
    let row = first + own_tile_row * pitch;
    return Left({{ name }}_at(row), {{ name }}_at(row + 1u));
}

fn transposed_left_in_{{ name }}(first: u32, pitch: u32) -> Left {
    return Left({% for k in range(8) %}{{ name }}_entry(4u * (first + {{ k }}u * pitch) + own_tile_row), {% endfor %});
}

fn right_in_{{ name }}(first: u32, pitch: u32) -> Right {
#for k in range(8)
    let row{{ k }} = unpack2x16float({{ name }}[2u * (first + {{ k }}u * pitch) + own_tile_pair]);
#endfor
    return Right({% for column in "xy" %}{% for k in range(8) %}row{{ k }}.{{ column }}, {% endfor %}{% endfor %});
}

fn transposed_right_in_{{ name }}(first: u32, pitch: u32) -> Right {
    let column = first + 2u * own_tile_pair * pitch;
    return Right({{ name }}_at(column), {{ name }}_at(column + 1u),
        {{ name }}_at(column + pitch), {{ name }}_at(column + pitch + 1u));
}
#endif
