// The images of a tilted cell: the twins of the functions of `Tilt` in Rust. A tilt is xy, xz and yz.

fn shear(image: vec3<f32>, tilt: vec3<f32>) -> vec3<f32> {
    return vec3(dot(image.yz, tilt.xy), image.z * tilt.z, 0.0);
}

#for name, whole in [("image_holding", "floor"), ("image_nearest", "round")]
fn {{ name }}(point: vec3<f32>, inverse: vec3<f32>, tilt: vec3<f32>) -> vec3<f32> {
    let z = {{ whole }}(point.z * inverse.z);
    let y = {{ whole }}((point.y - z * tilt.z) * inverse.y);
    return vec3({{ whole }}((point.x - y * tilt.x - z * tilt.y) * inverse.x), y, z);
}

#endfor
