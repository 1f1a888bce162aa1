// The part of `fabric` that people write: a kernel, its buffers and channels, and what each PE does with them.
//
// Scalars and control flow are upstream's `arith` and `scf`. All else is a handle, whose kind `waferc_ir` checks, so
// that no use repeats a type.

def Handle : TypeDef<Fabric_Dialect, "Handle"> {
  let mnemonic = "handle";
  let summary = "a buffer, a view, a splat or a channel";
}

def Number : AnyTypeOf<[I8, I16, I32, F16, BF16, F32], "an integer or a float of up to 32 bits">;

def KernelOp : Op<Fabric_Dialect, "kernel", [IsolatedFromAbove, NoTerminator, SingleBlock]> {
  let summary = "A region, and the program that each of its PEs runs with its own coordinates";
  let arguments = (ins StrAttr:$label, IntTuple<2>:$size, OptionalAttr<IntTuple<2>>:$corner);
  let regions = (region SizedRegion<1>:$items);
  let assemblyFormat = "$label `on` $size (`at` $corner^)? custom<Program>($items) attr-dict";
}

def CallOp : TensorOp<Fabric_Dialect, "call", (ins Variadic<Tensor>:$inputs), "`(` $inputs `)`",
                      [Pure, NoRegionArguments, NoTerminator, SingleBlock], "$kernel"> {
  let summary = "Runs the kernel inside it, as one step of a graph";
  let results = (outs Variadic<Tensor>:$outputs);
  let regions = (region SizedRegion<1>:$kernel);
}

class StatementOp<string mnemonic, dag own, string syntax, dag given = (outs), list<Trait> traits = []>
    : Op<Fabric_Dialect, mnemonic, traits> {
  let arguments = own;
  let results = given;
  let assemblyFormat = syntax # " attr-dict";
}

class DeclarationOp<string mnemonic, dag own, string syntax, list<Trait> traits = []>
    : StatementOp<mnemonic, !con((ins StrAttr:$label), own), "$label " # syntax, (outs Handle:$handle),
                  [HasParent<"KernelOp">] # traits>;

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def InputOp : DeclarationOp<"input", (ins TypeAttrOf<Tensor>:$array), "`:` $array"> {
  let summary = "This PE's tile of the next argument";
}

def OutputOp : DeclarationOp<"output", (ins TypeAttrOf<Tensor>:$array), "`:` $array"> {
  let summary = "This PE's tile of the next result";
}

def BufferOp : DeclarationOp<"buffer", (ins TypeAttrOf<Tensor>:$array, OptionalAttr<Count>:$address),
                             "`:` $array (`at` $address^)?"> {
  let summary = "Working memory on every PE";
}

def TableOp : DeclarationOp<"table", (ins Dense:$value, OptionalAttr<Layout>:$layout),
                            "(`in` qualified($layout)^)? $value"> {
  let summary = "This PE's tile of a constant";
}

// A start, a count and a step for each dimension. The least i64 stands for the next operand, and a count of -1 for all.
defvar Indexed = (ins Handle:$buffer, Variadic<I32>:$indices, Ints:$ranges);
defvar IndexedSyntax = "$buffer `` custom<Ranges>($indices, $ranges)";

def ViewOp : StatementOp<"view", Indexed, IndexedSyntax, (outs Handle:$handle), [Pure]> {
  let summary = "A strided box of a buffer, in row-major order";
}

def SplatOp : StatementOp<"splat", (ins Number:$value), "$value `:` type($value)", (outs Handle:$handle), [Pure]> {
  let summary = "One number, as often as it is needed";
}

def LoadOp : StatementOp<"load", Indexed, !strconcat(IndexedSyntax, " `:` type($value)"), (outs Number:$value)>;

def StoreOp : StatementOp<"store", !con((ins Number:$value), Indexed),
                          !strconcat("$value `to` ", IndexedSyntax, " `:` type($value)")>;

//===----------------------------------------------------------------------===//
// Channels
//===----------------------------------------------------------------------===//

defvar PinSyntax = " (`colors` $colors^)? (`input` $input^)? (`output` $output^)?";

class NamedOp<string mnemonic, dag own, string syntax, list<Trait> traits = []> : DeclarationOp<mnemonic,
    !con(own, (ins OptionalAttr<Ints>:$colors, OptionalAttr<Count>:$input, OptionalAttr<Count>:$output)),
    !strconcat(syntax, PinSyntax), traits>;

def LinkOp : NamedOp<"link", (ins Word<["by", "around", "xor"]>:$rule, IntTuple<2>:$offset), "custom<Word>($rule) $offset"> {
  let summary = "From each PE to the one that a rule gives";
}

def MulticastOp : NamedOp<"multicast", (ins Word<["x", "y", "xy"]>:$axis, Ints:$root),
                          "`along` custom<Word>($axis) `from` $root"> {
  let summary = "From one PE of each row, of each column or of the region, to all the others";
}

def ReductionOp : NamedOp<"reduction", (ins Word<["x", "y"]>:$axis, IntTuple<1>:$root),
                          "`along` custom<Word>($axis) `to` $root"> {
  let summary = "A generated tree in each row or column";
}

def NetsOp : NamedOp<"nets", (ins), "", [NoRegionArguments, NoTerminator, SingleBlock]> {
  let summary = "Any nets, of which no two start, or end, at one PE";
  let regions = (region SizedRegion<1>:$items);
  let assemblyFormat = !strconcat("$label", PinSyntax, " attr-dict-with-keyword $items");
}

def NetOp : ItemOp<"net", "NetsOp",
    (ins IntTuple<2>:$source, IntLists:$sinks, OptionalAttr<IntLists>:$path, OptionalAttr<IntLists>:$waypoints),
    "$source `to` $sinks (`route` $path^)? (`waypoints` $waypoints^)?"> {
  let summary = "From one PE to some others";
}

//===----------------------------------------------------------------------===//
// Work
//===----------------------------------------------------------------------===//

def CopyOp : StatementOp<"copy", (ins Handle:$source, Handle:$target, UnitAttr:$async),
                         "$source `to` $target (`async` $async^)?">;

def MapOp : StatementOp<"map", (ins StrAttr:$lane, Variadic<Handle>:$sources, Handle:$target, UnitAttr:$async),
                        "custom<Word>($lane) `` `(` $sources `)` `to` $target (`async` $async^)?"> {
  let summary = "A lane operation, element by element";
}

// The start comes first, since ODS infers a type from the wrong operand if that follows a list.
def FoldOp : StatementOp<"fold", (ins StrAttr:$lane, Number:$start, Variadic<Handle>:$sources),
                         "custom<Word>($lane) `` `(` $sources `)` `from` $start `:` type($value)", (outs Number:$value),
                         [AllTypesMatch<["start", "value"]>]> {
  let summary = "Accumulates elements into a number";
}

def SendOp : StatementOp<"send", (ins Number:$value, Handle:$channel), "$value `to` $channel `:` type($value)">;

def ReceiveOp : StatementOp<"receive", (ins Handle:$channel), "$channel `:` type($value)", (outs Number:$value)>;

def WaitOp : StatementOp<"wait", (ins Variadic<Handle>:$channels), "`(` $channels `)`"> {
  let summary = "Blocks until the `async` work on these channels is done";
}

def ShareOp : StatementOp<"share", (ins Handle:$data, Handle:$channel), "$data `over` $channel"> {
  let summary = "Gives every PE of a multicast the elements of its root";
}

def ReduceOp : StatementOp<"reduce", (ins StrAttr:$lane, Handle:$data, Handle:$channel),
                           "custom<Word>($lane) $data `over` $channel"> {
  let summary = "Combines the elements of every PE of a line into those of its root";
}
