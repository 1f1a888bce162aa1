//! Scalar bodies as C++ statements. 16-bit floats are computed in f32, and rounded after each operation.

use waferc_ir::Element::{self, *};
use waferc_ir::ScalarOp::{self, *};
use waferc_ir::{Body, Node};

use super::text::{Code, list};

pub fn type_name(element: Element) -> &'static str {
    match element {
        Bool => "bool",
        I8 => "int8_t",
        I16 => "int16_t",
        I32 => "int32_t",
        I64 => "int64_t",
        U8 => "uint8_t",
        U16 => "uint16_t",
        U32 => "uint32_t",
        U64 => "uint64_t",
        F16 => "f16",
        BF16 => "bf16",
        F32 => "float",
        F64 => "double",
        C64 => "c64",
        other => unreachable!("{other} has no name in CUDA"),
    }
}

pub fn literal(bits: u64, element: Element) -> String {
    let (name, unused) = (type_name(element), 64 - 8 * element.bytes());
    match element {
        Bool => (bits != 0).to_string(),
        C64 => format!("c64({}, {})", literal(bits & u64::from(u32::MAX), F32), literal(bits >> 32, F32)),
        F32 if f32::from_bits(bits as u32).is_finite() => format!("{:?}f", f32::from_bits(bits as u32)),
        F64 if f64::from_bits(bits).is_finite() => format!("{:?}", f64::from_bits(bits)),
        _ if element.is_float() => format!("bitcast<{name}>(uint{}_t{{{bits:#x}}})", 8 * element.bytes()),
        I32 if bits as i32 != i32::MIN => (bits as i32).to_string(),
        I8 | I16 => format!("{name}({})", (bits << unused) as i64 >> unused),
        _ => format!("{name}({bits}u)"),
    }
}

/// Writes a body's statements, and gives its results. `position` gives the index along a factor. Names start with `prefix`.
///
/// The error names an operation that does not exist for its type.
pub fn statements(
    code: &mut Code,
    body: &Body,
    args: &[String],
    prefix: &str,
    position: &dyn Fn(usize) -> String,
) -> Result<Vec<String>, String> {
    let (mut names, mut count) = (Vec::<String>::new(), 0..);
    for (node, element) in &body.nodes {
        let value = match node {
            Node::Param(at) => args[*at].clone(),
            Node::Index(factor) => format!("int32_t({})", position(*factor)),
            Node::Const(bits) => literal(*bits, *element),
            Node::Apply(op, operands) => {
                let (of, given) =
                    (body.element(operands[0]), Vec::from_iter(operands.iter().map(|it| names[it.0 as usize].clone())));
                let value =
                    expression(*op, of, *element, &given).ok_or_else(|| format!("`{op}` is not defined for {of}"))?;
                let name = format!("{prefix}{}", count.next().unwrap_or(0));
                code.line(format_args!("const {} {name} = {value};", type_name(*element)));
                name
            }
        };
        names.push(value);
    }
    Ok(body.results.iter().map(|result| names[result.0 as usize].clone()).collect())
}

fn call(function: &str, args: &[String]) -> String {
    format!("{function}({})", list(args))
}

fn infix(operator: &str, args: &[String]) -> String {
    args.join(&format!(" {operator} "))
}

fn expression(op: ScalarOp, of: Element, gives: Element, args: &[String]) -> Option<String> {
    let cast = |how: &str, value: &str| format!("{how}<{}>({value})", type_name(gives));
    match (op, of) {
        (Select, _) => Some(format!("{} ? {} : {}", args[0], args[1], args[2])),
        (Convert, _) => Some(cast("convert", &args[0])),
        (Bitcast, _) => Some(cast("bitcast", &args[0])),
        (NextAfter, F16 | BF16 | F32 | F64) => Some(call("next_after", args)),
        (_, F16 | BF16) => {
            let wide =
                expression(op, F32, F32, &Vec::from_iter(args.iter().map(|arg| format!("convert<float>({arg})"))))?;
            Some(if gives == Bool { wide } else { cast("convert", &wide) })
        }
        (Eq, _) => Some(infix("==", args)),
        (Ne, _) => Some(infix("!=", args)),
        (_, C64) => complex(op, args),
        (Lt, _) => Some(infix("<", args)),
        (Le, _) => Some(infix("<=", args)),
        (_, Bool) => logical(op, args),
        (_, F32) => real(op, "f", args),
        // Their series stop at what an f32 needs.
        (Digamma | Polygamma | Zeta | BesselI1e, F64) => None,
        (_, F64) => real(op, "", args),
        _ => integer(op, type_name(of), args),
    }
}

fn logical(op: ScalarOp, args: &[String]) -> Option<String> {
    Some(match op {
        Or | Add | Max => infix("|", args),
        And | Mul | Min => infix("&", args),
        Xor => infix("!=", args),
        Not => format!("!{}", args[0]),
        _ => return None,
    })
}

fn integer(op: ScalarOp, name: &str, args: &[String]) -> Option<String> {
    let function = match op {
        And => return Some(infix("&", args)),
        Or => return Some(infix("|", args)),
        Xor => return Some(infix("^", args)),
        Not => return Some(format!("{name}(~{})", args[0])),
        Add => "add",
        Sub => "subtract",
        Mul => "multiply",
        Div => "divide",
        Rem => "modulo",
        Pow => "power",
        Neg => "negate",
        Abs => "absolute",
        Sign => "sign",
        Min => "minimum",
        Max => "maximum",
        ShiftLeft => "shift_left",
        ShiftRightLogical => "shift_right",
        ShiftRightArithmetic => "shift_right_arithmetic",
        Popcount => "popcount",
        Clz => "leading_zeros",
        _ => return None,
    };
    Some(call(function, args))
}

/// `suffix` ends the names of the C library's functions for the type.
fn real(op: ScalarOp, suffix: &str, args: &[String]) -> Option<String> {
    let function = match op {
        Add => return Some(infix("+", args)),
        Sub => return Some(infix("-", args)),
        Mul => return Some(infix("*", args)),
        Div => return Some(infix("/", args)),
        Sqrt | Rsqrt | Cbrt | Floor | Ceil | Pow | Exp | Expm1 | Log | Log1p | Erf | Erfc | Lgamma | Sin | Cos
        | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => &format!("{op}{suffix}"),
        Sign | Logistic | Digamma | Polygamma | Zeta | BesselI1e => &op.to_string(),
        Neg => "-",
        MulAdd => "fmaf",
        Min => "minimum",
        Max => "maximum",
        Abs => &format!("fabs{suffix}"),
        Rem => &format!("fmod{suffix}"),
        RoundEven => &format!("rint{suffix}"),
        RoundAway => &format!("round{suffix}"),
        ErfInv => &format!("erfinv{suffix}"),
        Complex => "c64",
        _ => return None,
    };
    Some(call(function, args))
}

fn complex(op: ScalarOp, args: &[String]) -> Option<String> {
    let wide = |function: String| call(&function, &Vec::from_iter(args.iter().map(|arg| format!("widen({arg})"))));
    Some(match op {
        Add | Sub | Neg | Min | Max => real(op, "f", args)?,
        Mul => call("multiply", args),
        Lt => call("less", args),
        Le => format!("{} || {}", call("less", args), infix("==", args)),
        Real | Imag => format!("{}.{op}()", args[0]),
        Abs => wide("cuda::std::abs".into()),
        Div => format!("narrow({})", wide("cmath::divide".into())),
        Sign | Rsqrt | Cbrt | Expm1 | Log1p | Logistic | Pow | Atan2 => {
            format!("narrow({})", wide(format!("cmath::{op}")))
        }
        Sqrt | Exp | Log | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => {
            format!("narrow({})", wide(format!("cuda::std::{op}")))
        }
        _ => return None,
    })
}
