// The operations of scalar bodies, with StableHLO's meaning.
//
// Upstream `arith` does not fit: it has no unsigned types, and its folders treat as undefined what StableHLO defines,
// such as a division by zero or a shift past the width.

def Number : AnyTypeOf<[IntegerElement, FloatElement, ComplexElement], "integer, float or complex<f32>">;
def Bits : AnyTypeOf<[I1, IntegerElement], "i1 or integer">;
def Continuous : AnyTypeOf<[FloatElement, ComplexElement], "float or complex<f32>">;

class ScalarOp<string mnemonic, list<Trait> traits = []> : Op<Prim_Dialect, mnemonic, [Pure] # traits> {
  // One builder instead of six: these ops are many, and each builder adds to the time that the C++ takes to compile.
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Type":$result, "::mlir::ValueRange":$operands), [{
    $_state.addOperands(operands);
    $_state.addTypes(result);
  }]>];
}

class UniformOp<string mnemonic, Type type, dag operands, list<Trait> traits>
    : ScalarOp<mnemonic, [SameOperandsAndResultType] # traits> {
  let arguments = operands;
  let results = (outs type:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

class UnaryOp<string mnemonic, Type type, list<Trait> traits = []> : UniformOp<mnemonic, type, (ins type:$a), traits>;
class BinaryOp<string mnemonic, Type type> : UniformOp<mnemonic, type, (ins type:$a, type:$b), []>;

class CompareOp<string mnemonic> : ScalarOp<mnemonic, [SameTypeOperands]> {
  let arguments = (ins Element:$a, Element:$b);
  let results = (outs I1:$result);
  let assemblyFormat = "operands attr-dict `:` type($a)";
}

class RetypingOp<string mnemonic, Type from, Type to> : ScalarOp<mnemonic> {
  let arguments = (ins from:$a);
  let results = (outs to:$result);
  let assemblyFormat = "$a attr-dict `:` type($a) `->` type($result)";
}

def LiteralOp : ScalarOp<"literal"> {
  let summary = "A number";
  let arguments = (ins Literal:$value);
  let results = (outs Element:$result);
  let assemblyFormat = "custom<Literal>($value, type($result)) attr-dict";
}

def IndexOp : ScalarOp<"index"> {
  let summary = "The position along a factor of the kernel";
  let arguments = (ins Count:$factor);
  let results = (outs I32:$result);
  let assemblyFormat = "$factor attr-dict";
}

def SelectOp : ScalarOp<"select", [AllTypesMatch<["a", "b", "result"]>]> {
  let arguments = (ins I1:$condition, Element:$a, Element:$b);
  let results = (outs Element:$result);
  let assemblyFormat = "$condition `,` $a `,` $b attr-dict `:` type($result)";
}

def ComplexOp : ScalarOp<"complex"> {
  let arguments = (ins F32:$re, F32:$im);
  let results = (outs ComplexElement:$result);
  let assemblyFormat = "$re `,` $im attr-dict `:` type($result)";
}

def MulAddOp : UniformOp<"mul_add", F32, (ins F32:$a, F32:$b, F32:$c), []>;

def ConvertOp : RetypingOp<"convert", Element, Element>;
def BitcastOp : RetypingOp<"bitcast", Element, Element>;
def AbsOp : RetypingOp<"abs", Number, Number>;
def RealOp : RetypingOp<"real", ComplexElement, F32>;
def ImagOp : RetypingOp<"imag", ComplexElement, F32>;

def EqOp : CompareOp<"eq">;
def NeOp : CompareOp<"ne">;
def LtOp : CompareOp<"lt">;
def LeOp : CompareOp<"le">;

def AddOp : BinaryOp<"add", Element>;
def MulOp : BinaryOp<"mul", Element>;
def MinOp : BinaryOp<"min", Element>;
def MaxOp : BinaryOp<"max", Element>;
def SubOp : BinaryOp<"sub", Number>;
def DivOp : BinaryOp<"div", Number>;
def RemOp : BinaryOp<"rem", Number>;
def PowOp : BinaryOp<"pow", Number>;
def NegOp : UnaryOp<"neg", Number, [Involution]>;
def SignOp : UnaryOp<"sign", Number>;

def AndOp : BinaryOp<"and", Bits>;
def OrOp : BinaryOp<"or", Bits>;
def XorOp : BinaryOp<"xor", Bits>;
def NotOp : UnaryOp<"not", Bits, [Involution]>;
def ShiftLeftOp : BinaryOp<"shift_left", IntegerElement>;
def ShiftRightLogicalOp : BinaryOp<"shift_right_logical", IntegerElement>;
def ShiftRightArithmeticOp : BinaryOp<"shift_right_arithmetic", IntegerElement>;
def PopcountOp : UnaryOp<"popcount", IntegerElement>;
def ClzOp : UnaryOp<"clz", IntegerElement>;

def FloorOp : UnaryOp<"floor", FloatElement, [Idempotent]>;
def CeilOp : UnaryOp<"ceil", FloatElement, [Idempotent]>;
def RoundEvenOp : UnaryOp<"round_even", FloatElement, [Idempotent]>;
def RoundAwayOp : UnaryOp<"round_away", FloatElement, [Idempotent]>;
def NextAfterOp : BinaryOp<"next_after", FloatElement>;

def SqrtOp : UnaryOp<"sqrt", Continuous>;
def RsqrtOp : UnaryOp<"rsqrt", Continuous>;
def CbrtOp : UnaryOp<"cbrt", Continuous>;
def ExpOp : UnaryOp<"exp", Continuous>;
def Expm1Op : UnaryOp<"expm1", Continuous>;
def LogOp : UnaryOp<"log", Continuous>;
def Log1pOp : UnaryOp<"log1p", Continuous>;
def LogisticOp : UnaryOp<"logistic", Continuous>;
def SinOp : UnaryOp<"sin", Continuous>;
def CosOp : UnaryOp<"cos", Continuous>;
def TanOp : UnaryOp<"tan", Continuous>;
def AsinOp : UnaryOp<"asin", Continuous>;
def AcosOp : UnaryOp<"acos", Continuous>;
def AtanOp : UnaryOp<"atan", Continuous>;
def Atan2Op : BinaryOp<"atan2", Continuous>;
def SinhOp : UnaryOp<"sinh", Continuous>;
def CoshOp : UnaryOp<"cosh", Continuous>;
def TanhOp : UnaryOp<"tanh", Continuous>;
def AsinhOp : UnaryOp<"asinh", Continuous>;
def AcoshOp : UnaryOp<"acosh", Continuous>;
def AtanhOp : UnaryOp<"atanh", Continuous>;

def ErfOp : UnaryOp<"erf", FloatElement>;
def ErfcOp : UnaryOp<"erfc", FloatElement>;
def ErfInvOp : UnaryOp<"erf_inv", FloatElement>;
def LgammaOp : UnaryOp<"lgamma", FloatElement>;
def DigammaOp : UnaryOp<"digamma", FloatElement>;
def PolygammaOp : BinaryOp<"polygamma", FloatElement>;
def ZetaOp : BinaryOp<"zeta", FloatElement>;
def BesselI1eOp : UnaryOp<"bessel_i1e", FloatElement>;
