// What the machine is configured to do: a region, its channels, and the program that all its PEs run.

include "Common.td"
include "Layout.td"

def Fabric_Dialect : Dialect {
  let name = "fabric";
  let summary = "Regions, routes and PE programs";
  let cppNamespace = "::waferc::fabric";
  let useDefaultTypePrinterParser = 1;
}

class ItemOp<string mnemonic, string parent, dag own, string syntax> : Op<Fabric_Dialect, mnemonic, [HasParent<parent>]> {
  let arguments = own;
  let assemblyFormat = syntax # " attr-dict";
}

class ListOp<string mnemonic, string parent, dag own, string syntax>
    : Op<Fabric_Dialect, mnemonic, [HasParent<parent>, NoRegionArguments, NoTerminator, SingleBlock]> {
  let arguments = own;
  let regions = (region SizedRegion<1>:$items);
  let assemblyFormat = syntax # " attr-dict-with-keyword $items";
}

//===----------------------------------------------------------------------===//
// The region
//===----------------------------------------------------------------------===//

def RegionOp : ListOp<"region", "::mlir::ModuleOp", (ins IntTuple<2>:$size, OptionalAttr<Ints>:$trade),
                      "$size (`trade` $trade^)?"> {
  let summary = "A rectangle of PEs of this width and height. The first lists the PEs and the cycles of each plan that was weighed";
}

def BindingOp : ListOp<"binding", "RegionOp",
    (ins IntTuple<2>:$wafer, OptionalAttr<Count>:$number, Count:$top, OptionalAttr<Ints>:$relay_rows, OptionalAttr<IntLists>:$relays),
    "`wafer` $wafer (`number` $number^)? `top` $top (`relay_rows` $relay_rows^)? (`relays` $relays^)?"> {
  let summary = "Which physical PE plays each logical one; which of its rows only relay; and the relays within the others";
}

def RowsOp : ItemOp<"rows", "BindingOp", (ins Count:$count, IntLists:$runs), "$count `runs` $runs"> {
  let summary = "The next rows, each made of runs: a first logical column, and its physical one";
}

def ChannelOp : ListOp<"channel", "RegionOp",
    (ins Word<["hop", "multicast", "roving", "bus", "pair", "ring", "interleaved", "wrap", "cuts", "named",
                "namedbus", "broadcast"]>:$pattern,
         Word<["north", "south", "east", "west"]>:$toward,
         OptionalAttr<Count>:$root, OptionalAttr<Count>:$period, Count:$input, Count:$output),
    "custom<Word>($pattern) custom<Word>($toward) (`root` $root^)? (`every` $period^)? `input` $input `output` $output"> {
  let summary = "Who talks to whom on every row or column, and by which queues";
}

// Along each axis: start, end, and the run that is taken of each period.
defvar Area = (ins IntTuple<4>:$x, IntTuple<4>:$y);
defvar AreaSyntax = "`on` `x` custom<Span>($x) `,` `y` custom<Span>($y)";

// Each position is its input, then its outputs. The filter is start, length and period.
defvar Route = (ins TypedArrayAttrBase<StrArrayAttr, "switch positions">:$positions, UnitAttr:$ring,
                    OptionalAttr<IntTuple<3>>:$filter);
defvar RouteSyntax = "custom<Positions>($positions) (`ring` $ring^)? (`filter` $filter^)?";

def RouteOp : ItemOp<"route", "ChannelOp", !con((ins Count:$color), Route, Area),
                     !strconcat("`color` $color ", RouteSyntax, AreaSyntax)> {
  let summary = "The route that a colour starts with, on some PEs";
}

def QueueOp : ItemOp<"queue", "ChannelOp", !con((ins Word<["input", "output"]>:$flow, Count:$queue, Count:$color), Area),
                     !strconcat("custom<Word>($flow) $queue `color` $color ", AreaSyntax)> {
  let summary = "The colour that a queue starts bound to, on some PEs";
}

// A gate is a region, a row of it, and a queue.
def WireOp : ItemOp<"wire", "::mlir::ModuleOp",
    (ins Count:$color, IntTuple<3>:$from, IntTuple<3>:$to, IntLists:$relays, OptionalAttr<IntLists>:$onward,
         Count:$words),
    "`color` $color `from` $from `to` $to `words` $words `through` $relays (`onward` $onward^)?"> {
  let summary = "One colour's way between the gates of two regions, through these physical positions";
}

//===----------------------------------------------------------------------===//
// The program
//===----------------------------------------------------------------------===//

def ProgramOp : ListOp<"program", "::mlir::ModuleOp", (ins Count:$data_bytes), "`data_bytes` $data_bytes"> {
  let summary = "What every PE runs, and the data that it starts and ends with";
}

def PredictionOp : ItemOp<"prediction", "ProgramOp",
    (ins I64Attr:$cycles, I64Attr:$flops, I64Attr:$exchanges, I64Attr:$exchange_cycles,
         OptionalAttr<Ints>:$pace),
    "`cycles` $cycles `flops` $flops `exchanges` $exchanges `exchange_cycles` $exchange_cycles (`pace` $pace^)?"> {
  let summary = "What the compiler expects; and of a pipeline's loop the trips, the cycles, and those that transfers add";
}

defvar Planes = (ins TypedArrayAttrBase<Layout, "layouts">:$layouts, Ints:$addresses);

class ResidentOp<string mnemonic>
    : PortOp<Fabric_Dialect, mnemonic, Planes, "`in` $layouts `at` $addresses", [HasParent<"ProgramOp">]>;

def ArgumentOp : ResidentOp<"argument"> {
  let summary = "An argument, and where the host loads each of its planes";
}

def ResultOp : ResidentOp<"result"> {
  let summary = "A result, and where the host reads each of its planes";
}

def ConstantOp : ItemOp<"constant", "ProgramOp", (ins Dense:$value, Layout:$layout, Count:$address),
                        "`in` qualified($layout) `at` $address $value"> {
  let summary = "Data that is loaded with the program";
}

def MemoryOp : ItemOp<"memory", "ProgramOp", (ins StrAttr:$label, Count:$address, Count:$bytes, IntLists:$live),
                      "$label `at` $address `bytes` $bytes `live` $live"> {
  let summary = "A buffer, and each run of steps, from one up to another, in which it is live";
}

def FeedOp : ListOp<"feed", "ProgramOp", (ins Count:$color, Count:$queue, Count:$pitch),
                    "`color` $color `queue` $queue `pitch` $pitch"> {
  let summary = "The host channels that stream weights in";
}

def DeliveryOp : ItemOp<"delivery", "FeedOp", (ins Count:$argument, OptionalAttr<Count>:$row, Layout:$layout),
                        "`argument` $argument (`row` $row^)? `in` qualified($layout)"> {
  let summary = "What the host sends next";
}

def RerouteOp : ItemOp<"reroute", "ProgramOp", Route, RouteSyntax> {
  let summary = "The next entry of the table that `reroute` instructions choose from";
}

def StepOp : ListOp<"step", "ProgramOp", (ins StrAttr:$kind, OptionalAttr<Ints>:$within),
                    "$kind (`within` $within^)?"> {
  let summary = "The instructions that came from one operation";
}

def NoteOp : ItemOp<"note", "StepOp",
    (ins StrAttr:$algorithm, StrAttr:$layout, IntTuple<2>:$x, IntTuple<2>:$y, Count:$cycles, Count:$critical, Count:$flops,
         Count:$arithmetic, Count:$operations, Count:$rate, Count:$ramp, IntTuple<2>:$hops, IntTuple<2>:$crossing,
         IntTuple<2>:$reach, Count:$earliest, OptionalAttr<Count>:$margin, UnitAttr:$unbounded),
    !strconcat("$algorithm `into` $layout `on` $x $y `cycles` $cycles `critical` $critical `flops` $flops ",
               "`arithmetic` $arithmetic `operations` $operations `rate` $rate `ramp` $ramp `hops` $hops ",
               "`crossing` $crossing `reach` $reach `earliest` $earliest (`margin` $margin^)? ",
               "(`unbounded` $unbounded^)?")> {
  let summary = "What the compiler predicts of a step, for reports";
}

def LabelOp : ItemOp<"label", "StepOp", (ins StrAttr:$label), "$label"> {
  let summary = "Names the next instruction, for branches from any step";
}

def InstOp : ItemOp<"inst", "StepOp", (ins StrAttr:$text), "$text"> {
  let summary = "An instruction, in the core's assembly language";
}

include "Spatial.td"
