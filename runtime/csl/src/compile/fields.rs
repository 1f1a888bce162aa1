//! Reads the structs that configure builtins.

use super::value::Value;
use crate::syntax::Name;

/// The fields of a struct, all of which must have names.
pub(super) fn named(value: &Value) -> Result<Vec<(&Name, &Value)>, String> {
    let Value::Struct(fields) = value else { return Err(value.is_no("a struct")) };
    let fields = fields.iter().map(|(name, value)| Some((name.as_ref()?, value)));
    fields.collect::<Option<_>>().ok_or("these fields need names; write `.{ .name = value }`".into())
}

/// The value for each of some names. No other may be there, and a name that is empty stands for none.
pub(super) fn fields<'a, const N: usize>(
    value: &'a Value,
    what: &str,
    names: [&str; N],
) -> Result<[Option<&'a Value>; N], String> {
    let given = named(value)?;
    if let Some((name, _)) = given.iter().find(|(name, _)| !names.contains(&&***name)) {
        let known = Vec::from_iter(names.iter().filter(|name| !name.is_empty()).map(|name| format!("`.{name}`")));
        let remedy = if known.is_empty() { "remove it".into() } else { format!("use only {}", known.join(", ")) };
        return Err(format!("`.{name}` is not accepted in {what}; {remedy}"));
    }
    Ok(names.map(|name| given.iter().find(|field| **field.0 == *name).map(|field| field.1)))
}

pub(super) fn required<'a>(field: Option<&'a Value>, name: &str) -> Result<&'a Value, String> {
    field.ok_or_else(|| format!("the field `.{name}` is missing; add it"))
}

/// A flag that is false unless it is given.
pub(super) fn flag(field: Option<&Value>) -> Result<bool, String> {
    field.map_or(Ok(false), Value::flag)
}

/// Which of some names is the one field, as in `.{ .name = true }`.
pub(super) fn choice<const N: usize>(value: &Value, what: &str, names: [&str; N]) -> Result<usize, String> {
    let given = Vec::from_iter(fields(value, what, names)?.into_iter().enumerate().filter(|field| field.1.is_some()));
    match given[..] {
        [(at, field)] if flag(field)? => Ok(at),
        _ => Err(format!("{what} must have one field, which is true; write it like `.{{ .{} = true }}`", names[0])),
    }
}

/// The items of a tuple or an array, or else the value alone.
pub(super) fn items(value: &Value) -> Vec<&Value> {
    match value {
        Value::Struct(fields) if fields.iter().all(|field| field.0.is_none()) => {
            fields.iter().map(|field| &field.1).collect()
        }
        Value::Array(_, elements) => elements.iter().collect(),
        _ => vec![value],
    }
}

/// The arguments of a builtin, or of a library's function.
pub(super) fn exactly<'a, T, const N: usize>(name: &str, arguments: &'a [T]) -> Result<&'a [T; N], String> {
    arguments.try_into().map_err(|_| format!("`{name}` is given {} arguments; give it {N}", arguments.len()))
}
