// Where the elements of each tensor lie, and the steps that move them between PEs.

include "Common.td"
include "Layout.td"

defvar Axis = (ins Word<["x", "y"]>:$axis);

class RelayoutOp<string mnemonic, dag own, string syntax, list<Trait> traits = [Pure]>
    : TensorOp<Dist_Dialect, mnemonic, !con((ins Tensor:$input), own), "$input " # syntax,
               [SameOperandsAndResultElementType, SameOperandsAndResultShape] # traits>;

def MulticastOp : RelayoutOp<"multicast", Axis, "`along` custom<Word>($axis)"> {
  let summary = "Copies from the owner along an axis to every PE";
}

def CollectOp : RelayoutOp<"collect", Axis, "`along` custom<Word>($axis)"> {
  let summary = "Brings the blocks that an axis splits to one owner";
}

def ReblockOp : RelayoutOp<"reblock", Axis, "`along` custom<Word>($axis)"> {
  let summary = "Changes the size of the blocks that an axis splits";
}

def AllGatherOp : RelayoutOp<"all_gather", Axis, "`along` custom<Word>($axis)"> {
  let summary = "Brings the blocks that an axis splits to every PE";
}

def AllToAllOp : RelayoutOp<"all_to_all", Axis, "`along` custom<Word>($axis)"> {
  let summary = "Trades the split of one dimension along an axis for that of another";
}

def TransposeOp : RelayoutOp<"transpose", (ins), ""> {
  let summary = "Sends each tile to the PE across the diagonal";
}

def RotateOp : RelayoutOp<"rotate", !con(Axis, (ins I64Attr:$by, UnitAttr:$interleaved)),
    "`along` custom<Word>($axis) `by` $by (`interleaved` $interleaved^)?"> {
  let summary = "Turns the dimension that an axis splits as a ring";
}

def TakeOp : TensorOp<Dist_Dialect, "take", (ins Tensor:$input, Count:$dim, Dense:$value), "$input `dim` $dim", [Pure]> {
  let summary = "The rows of a tensor along one dimension, at places that are constants";
  let assemblyFormat = [{
    $input `dim` $dim `rows` ` ` `(` $value `)` (`at` $addresses^)? (`scratch` $scratch^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

def NarrowOp : RelayoutOp<"narrow", (ins), ""> {
  let summary = "Keeps the part of what a PE holds that the result's layout gives it";
}

// Not `Pure`: two copies of one tensor are not one.
def CopyOp : RelayoutOp<"copy", (ins), "", []> {
  let summary = "A copy in storage of its own";
}

def ReduceOp : TensorOp<Dist_Dialect, "reduce",
    !con((ins Variadic<Tensor>:$inputs, FlatSymbolRefAttr:$combine, OptionalAttr<Ints>:$tree), Axis),
    "$combine `of` ` ` `(` $inputs `)` `along` custom<Word>($axis) (`tree` $tree^)?",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Combines partial results along an axis, into one owner or into a split";
  let results = (outs Variadic<Tensor>:$outputs);
}

def ReshapeOp : TensorOp<Dist_Dialect, "reshape", (ins Tensor:$input), "$input", [Pure, SameOperandsAndResultElementType]> {
  let summary = "A reshape between any two layouts, by the general exchange";
}

class MovingOp<string mnemonic, dag own = (ins), string syntax = "">
    : TensorOp<Dist_Dialect, mnemonic,
               !con((ins Variadic<Tensor>:$inputs, Pieces:$pieces, OptionalAttr<Literal>:$fill), own),
               "custom<Pieces>($inputs, $pieces) (`fill` `(` $fill^ `)`)?" # syntax, [Pure]> {
  let hasVerifier = 1;
}

def ExchangeOp : MovingOp<"exchange"> {
  let summary = "A move between any layouts, by the general exchange";
}

def ShiftOp : MovingOp<"shift", (ins UnitAttr:$early), " (`early` $early^)?"> {
  let summary = "A move that slides blocks from neighbour to neighbour";
}

// Not `Pure`: a link's tensors arrive in the order in which they are sent.
class TransferOp<string mnemonic, dag own, string head> : TensorOp<Dist_Dialect, mnemonic,
    !con(own, (ins Count:$link, Layout:$layout, Count:$pitch, Count:$queue)),
    head # "`link` $link `in` qualified($layout) `pitch` $pitch `queue` $queue", []>;

def SendOp : TransferOp<"send", (ins Tensor:$input), "$input "> {
  let summary = "Hands a tensor to another region";
  let results = (outs);
}

def ReceiveOp : TransferOp<"receive", (ins), ""> {
  let summary = "Takes a tensor from another region";
}

// Not `Pure`: the host sends weights in the order in which they are fetched.
def FetchOp : TensorOp<Dist_Dialect, "fetch", (ins Count:$argument, OptionalAttr<Count>:$row),
                       "`argument` $argument (`row` $row^)?", []> {
  let summary = "Starts to take a streamed weight from the host";
}

def AwaitOp : RelayoutOp<"await", (ins), "", []> {
  let summary = "What was fetched, once it has all come";
}
