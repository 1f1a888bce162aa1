//! Safe wrappers for `dialects/ods/cpp/Api.cpp`, and for the parts of MLIR's C interface that melior lacks.
//!
//! MLIR is built without assertions, so each wrapper checks the kind of whatever it is given.

#![allow(unsafe_code, reason = "it calls MLIR's C interface, and the dialects' own")]

use std::borrow::Cow;
use std::ffi::CStr;

use melior::dialect::DialectHandle;
use melior::ir::operation::OperationLike;
use melior::ir::{AffineMap, Attribute, AttributeLike, Identifier, Operation, OperationRef, Type, TypeLike};
use melior::{Context, StringRef};
use mlir_sys::*;
use waferc_ir::{Axis, Digit, Layout, Order, Spread};
use waferc_ods as _;

/// `waferc::dist::Spread`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct RawSpread {
    kind: u64,
    index: u64,
    block: u64,
    count: u64,
    radix: u64,
}

/// `RawLayout`: the digits of x and of y, the highest first, and the order; and the lengths of those three.
#[repr(C)]
struct RawLayout {
    digits: [*const RawSpread; 2],
    order: *const u64,
    counts: [usize; 3],
}

unsafe extern "C" {
    safe fn mlirGetDialectHandle__prim__() -> MlirDialectHandle;
    safe fn mlirGetDialectHandle__dist__() -> MlirDialectHandle;
    safe fn mlirGetDialectHandle__fabric__() -> MlirDialectHandle;
    fn wafercContextKeepDiagnosticsShort(context: MlirContext);
    fn wafercLiteralGet(element: MlirType, bits: u64) -> MlirAttribute;
    fn wafercLiteralRead(attribute: MlirAttribute, element: MlirType, bits: &mut u64) -> bool;
    fn wafercLayoutGet(context: MlirContext, raw: &RawLayout) -> MlirAttribute;
    fn wafercLayoutRead(attribute: MlirAttribute, raw: &mut RawLayout) -> bool;
    fn wafercDenseBytes(attribute: MlirAttribute) -> MlirStringRef;
}

pub fn load_dialects(context: &Context) {
    [DialectHandle::func(), DialectHandle::arith(), DialectHandle::scf()]
        .iter()
        .for_each(|it| _ = it.load_dialect(context));
    // SAFETY: it only returns the address of a static.
    let math = unsafe { mlirGetDialectHandle__math__() };
    let own = [mlirGetDialectHandle__prim__(), mlirGetDialectHandle__dist__(), mlirGetDialectHandle__fabric__()];
    for handle in [math].into_iter().chain(own) {
        // SAFETY: the handles are static.
        unsafe { DialectHandle::from_raw(handle) }.load_dialect(context);
    }
    // SAFETY: the context is alive.
    unsafe { wafercContextKeepDiagnosticsShort(context.to_raw()) }
}

/// Parses and verifies one operation. Faults go to the context's diagnostic handler.
pub fn parse<'c>(context: &'c Context, text: &CStr, file: &str) -> Option<Operation<'c>> {
    let (text, file) = (StringRef::from_c_str(text).to_raw(), StringRef::new(file).to_raw());
    // SAFETY: the text ends in the NUL that the lexer looks for, and the caller owns what is parsed.
    unsafe { Operation::from_option_raw(mlirOperationCreateParse(context.to_raw(), text, file)) }
}

/// Gives a module the contents and the attributes of another. No reference to an op inside it may be used after.
pub fn replace_module<'c>(module: OperationRef<'c, '_>, by: Operation<'c>) {
    assert!(module.region_count() == 1 && by.region_count() == 1, "a module has one region");
    let (module, source) = (module.to_raw(), by.to_raw());
    // SAFETY: both ops are alive, have the region asked for, and are isolated from above.
    unsafe {
        mlirRegionTakeBody(mlirOperationGetRegion(module, 0), mlirOperationGetRegion(source, 0));
        while mlirOperationGetNumDiscardableAttributes(module) > 0 {
            let name = mlirOperationGetDiscardableAttribute(module, 0).name;
            mlirOperationRemoveDiscardableAttributeByName(module, mlirIdentifierStr(name));
        }
        for at in 0..mlirOperationGetNumDiscardableAttributes(source) {
            let MlirNamedAttribute { name, attribute } = mlirOperationGetDiscardableAttribute(source, at);
            mlirOperationSetDiscardableAttributeByName(module, mlirIdentifierStr(name), attribute);
        }
    }
}

/// # Safety
///
/// The bytes must live for `'c`.
unsafe fn bytes<'c>(raw: MlirStringRef) -> &'c [u8] {
    if raw.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(raw.data.cast(), raw.length) } }
}

/// The text of a string. Escapes can make it any bytes, on which melior's reader would panic.
pub fn text(attribute: Attribute<'_>) -> Option<Cow<'_, str>> {
    // SAFETY: it is a string, whose bytes the context owns.
    let raw = attribute.is_string().then(|| unsafe { bytes(mlirStringAttrGetValue(attribute.to_raw())) });
    raw.map(String::from_utf8_lossy)
}

/// The name that a flat symbol reference holds.
pub fn symbol(attribute: Attribute<'_>) -> Option<Cow<'_, str>> {
    // SAFETY: as in `text`.
    let raw =
        attribute.is_flat_symbol_ref().then(|| unsafe { bytes(mlirFlatSymbolRefAttrGetValue(attribute.to_raw())) });
    raw.map(String::from_utf8_lossy)
}

pub fn complex(part: Type<'_>) -> Type<'_> {
    // SAFETY: the type is alive.
    unsafe { Type::from_raw(mlirComplexTypeGet(part.to_raw())) }
}

/// A number of one of the element types, from its bits.
pub fn literal(element: Type<'_>, bits: u64) -> Attribute<'_> {
    assert!(element.is_integer() || element.is_float() || element.is_complex(), "a literal is a number");
    // SAFETY: the type is a number's.
    unsafe { Attribute::from_raw(wafercLiteralGet(element.to_raw(), bits)) }
}

/// The bits of a number, if it has this element type.
pub fn literal_bits(attribute: Attribute, element: Type) -> Option<u64> {
    let mut bits = 0;
    // SAFETY: the callee checks the attribute's kind.
    unsafe { wafercLiteralRead(attribute.to_raw(), element.to_raw(), &mut bits) }.then_some(bits)
}

pub fn layout(context: &Context, layout: Layout) -> Attribute<'_> {
    let raw = |(digit, spread): (Digit, Spread)| {
        let (kind, index, block, count) = match spread {
            Spread::Replicated => (0, 0, 0, 0),
            Spread::Owner(at) => (1, at, 0, 0),
            Spread::Split { dim, block } => (2, dim, block, 0),
            Spread::Partial { over, block, count } => (3, over, block, count),
            Spread::Window { dim, block, extent } => (4, dim, block, extent),
        };
        let [index, block, count, radix] = [index, block, count, digit.radix.unwrap_or(0)].map(|number| number as u64);
        RawSpread { kind, index, block, count, radix }
    };
    let [mut x, mut y] = Axis::BOTH.map(|axis| Vec::from_iter(layout.digits_along(axis).map(raw)));
    x.reverse();
    y.reverse();
    let order = Vec::from_iter(layout.order.listed().into_iter().flatten().map(|dim| dim as u64));
    let raw =
        RawLayout { digits: [x.as_ptr(), y.as_ptr()], order: order.as_ptr(), counts: [x.len(), y.len(), order.len()] };
    // SAFETY: each kind is one of the five, and the lists outlive the call.
    unsafe { Attribute::from_raw(wafercLayoutGet(context.to_raw(), &raw)) }
}

pub fn as_layout(attribute: Attribute) -> Option<Layout> {
    let mut raw = RawLayout { digits: [std::ptr::null(); 2], order: std::ptr::null(), counts: [0; 3] };
    // SAFETY: the callee checks the attribute's kind.
    unsafe { wafercLayoutRead(attribute.to_raw(), &mut raw) }.then_some(())?;
    let digit = |RawSpread { kind, index, block, count, radix }| {
        let [index, block, count] = [index, block, count].map(|number| number as usize);
        let spread = match kind {
            0 => Spread::Replicated,
            1 => Spread::Owner(index),
            2 => Spread::Split { dim: index, block },
            3 => Spread::Partial { over: index, block, count },
            _ => Spread::Window { dim: index, block, extent: count },
        };
        ((radix > 0).then_some(radix as usize), spread)
    };
    // SAFETY, for both reads: the context owns these lists, which have so many items.
    let order = Vec::from_iter((0..raw.counts[2]).map(|at| unsafe { *raw.order.add(at) } as usize));
    let digits = |axis: usize| (0..raw.counts[axis]).rev().map(move |at| digit(unsafe { *raw.digits[axis].add(at) }));
    Some(
        Layout::REPLICATED
            .with_digits(Axis::X, digits(0))?
            .with_digits(Axis::Y, digits(1))?
            .in_order(Order::new(&order)?),
    )
}

/// Dense elements of a tensor type, from their bytes, which for `i1` hold a bit each.
pub fn dense<'c>(tensor: Type<'c>, bytes: &[u8]) -> Attribute<'c> {
    assert!(tensor.is_ranked_tensor(), "dense elements are a tensor's");
    // SAFETY: the callee copies the bytes, and checks their number against the type.
    let made = unsafe {
        Attribute::from_option_raw(mlirDenseElementsAttrRawBufferGet(
            tensor.to_raw(),
            bytes.len(),
            bytes.as_ptr().cast(),
        ))
    };
    made.expect("a verified array has the bytes of its type")
}

/// The bytes of dense elements, and whether they are one element that stands for all.
pub fn dense_bytes(attribute: Attribute<'_>) -> Option<(&[u8], bool)> {
    // SAFETY: the first callee checks the attribute's kind, and the context owns the bytes.
    unsafe {
        let raw = wafercDenseBytes(attribute.to_raw());
        (!raw.data.is_null()).then(|| (bytes(raw), mlirDenseElementsAttrIsSplat(attribute.to_raw())))
    }
}

pub fn affine_attribute(map: AffineMap<'_>) -> Attribute<'_> {
    // SAFETY: the map is alive.
    unsafe { Attribute::from_raw(mlirAffineMapAttrGet(map.to_raw())) }
}

pub fn as_affine_map(attribute: Attribute<'_>) -> Option<AffineMap<'_>> {
    // SAFETY: it is an affine map.
    attribute.is_affine_map().then(|| unsafe { AffineMap::from_raw(mlirAffineMapAttrGetValue(attribute.to_raw())) })
}

/// A name, which the context owns. One that is no UTF-8 names nothing.
pub fn name(identifier: Identifier<'_>) -> &str {
    // SAFETY: the context owns the bytes.
    str::from_utf8(unsafe { bytes(mlirIdentifierStr(identifier.to_raw())) }).unwrap_or("\u{fffd}")
}
