//! Lowers formulas to WGSL: a `let` for each node, and a field of the uniform `parameters` for each uniform value.

use std::fmt::Write;

use super::builder::{Id, Node, Source};
use super::operation::{Operation, Type};

#[derive(Debug, Clone)]
pub struct Wgsl {
    /// What a shader's template calls the statements.
    pub name: &'static str,
    /// They read the inputs and assign the outputs. They may call `read_array`, and what `gpu/random.wgsl` and
    /// `gpu/functions.wgsl` define.
    pub statements: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    /// As a member of a WGSL struct.
    pub declaration: String,
    pub bits: u32,
}

fn expression(operation: Operation, arguments: &[&str]) -> String {
    use Operation::*;
    let call = |function: &str| format!("{function}({})", arguments.join(", "));
    let infix = |operator: &str| format!("{} {operator} {}", arguments[0], arguments[1]);
    match operation {
        Negate => format!("-{}", arguments[0]),
        Reciprocal => format!("1.0 / {}", arguments[0]),
        Not => format!("!{}", arguments[0]),
        Abs => call("abs"),
        Floor => call("floor"),
        Sqrt => call("sqrt"),
        Exp => call("exp"),
        Log => call("log"),
        Atan2 => call("angle_of"),
        Power => call("power_of"),
        Sin => call("sin"),
        Cos => call("cos"),
        Min => call("min"),
        Max => call("max"),
        ToReal => call("f32"),
        ToWhole => call("u32"),
        Scramble => call("scramble"),
        AnySuccess => call("any_success"),
        Add | WholeAdd => infix("+"),
        Subtract => infix("-"),
        Multiply => infix("*"),
        Less | WholeLess => infix("<"),
        Equal | WholeEqual => infix("=="),
        And => infix("&"),
        Or => infix("|"),
        Xor => infix("^"),
        ShiftRight => infix(">>"),
        Remainder => infix("%"),
        Choose => format!("select({}, {}, {})", arguments[2], arguments[1], arguments[0]),
        Read(array) => format!("read_array({array}u, vec2({}, {}))", arguments[0], arguments[1]),
    }
}

/// WGSL has no literal for a number that is not finite.
fn literal(value: f64, kind: Type) -> Option<String> {
    match kind {
        Type::Real => (value as f32).is_finite().then(|| format!("({:?}f)", value as f32)),
        Type::Whole => Some(format!("{}u", value as u32)),
        Type::Truth => Some((value != 0.0).to_string()),
    }
}

impl Wgsl {
    /// `needed` are the nodes that the outputs depend on, in order.
    pub(super) fn new(
        name: &'static str,
        nodes: &[Node],
        needed: &[Id],
        inputs: &[String],
        outputs: &[(&str, Id)],
    ) -> Self {
        let mut wgsl = Self { name, statements: String::new(), parameters: Vec::new() };
        let mut terms = vec![String::new(); nodes.len()];
        for &id in needed {
            let node = &nodes[id];
            terms[id] = match (&node.source, node.uniform) {
                (Source::Constant(_), Some(value)) if let Some(literal) = literal(value, node.kind) => literal,
                (Source::Parameter { name, .. }, Some(value)) => wgsl.add_parameter(name, value, node.kind),
                (_, Some(value)) => wgsl.add_parameter("derived", value, node.kind),
                (&Source::Input(input), _) => inputs[input].clone(),
                (Source::Result(operation, arguments), _) => {
                    let arguments = Vec::from_iter(arguments.iter().map(|&argument| terms[argument].as_str()));
                    writeln!(wgsl.statements, "    let term{id} = {};", expression(*operation, &arguments)).unwrap();
                    format!("term{id}")
                }
                (Source::Constant(_) | Source::Parameter { .. }, None) => unreachable!("these are uniform"),
            };
        }
        for &(target, id) in outputs {
            writeln!(wgsl.statements, "    {target} = {};", terms[id]).unwrap();
        }
        wgsl
    }

    /// Returns an expression for it.
    fn add_parameter(&mut self, name: &str, value: f64, kind: Type) -> String {
        let field = format!("{}_{name}_{}", self.name, self.parameters.len());
        self.parameters.push(match kind {
            Type::Real => Parameter { declaration: format!("{field}: f32"), bits: (value as f32).to_bits() },
            Type::Whole | Type::Truth => Parameter { declaration: format!("{field}: u32"), bits: value as u32 },
        });
        if kind == Type::Truth { format!("(parameters.{field} != 0u)") } else { format!("parameters.{field}") }
    }
}
