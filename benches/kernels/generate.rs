//! Seeded kernels, made of the idioms of numeric code, and faults to plant in them.

use std::fmt::Write;

/// Idioms in postfix. `v` is the value so far, and `p` an earlier one.
/// A `!` after an op gives it a flag that can make poison.
const FLOAT_IDIOMS: [&str; 18] = [
    "1.0 1.0 v negf exp addf divf",                            // sigmoid
    "1.0 v exp addf log",                                      // softplus
    "v 0.0 maximumf",                                          // ReLU
    "v 0.0 ogt v v 0.01 mulf select",                          // leaky ReLU
    "v -6.0 maxnumf 6.0 minnumf",                              // clamp
    "v 3.0 addf 0.0 maximumf 6.0 minimumf v mulf 6.0 divf",    // hard swish
    "v 0.5 mulf v 0.75 mulf tanh 1.0 addf mulf",               // GELU
    "0.125 v mulf 0.5 addf v mulf 1.0 addf v mulf -0.25 addf", // Horner's rule
    "v 1.0 0.25 subf mulf p 0.25 mulf addf",                   // interpolation
    "v v mulf p p mulf addf sqrt",                             // hypotenuse
    "v p subf p p mulf 0.001 addf rsqrt mulf",                 // normalisation
    "v 1.0 mulf p addf",                                       // a scale of one
    "v negf negf p 2.0 4.0 divf mulf subf",                    // a folded coefficient
    "v p 2.0 fma",                                             // multiply and add
    "v 8.0 mulf floor 8.0 divf v ceil addf",                   // quantisation
    "v absf 2.0 powf",                                         // a square
    "v p mulf! 1.5 addf",                                      // fast math
    "v p subf v p subf mulf 0.5 mulf",                         // squared error
];

const INTEGER_IDIOMS: [&str; 13] = [
    "v 15 addi! 16 divsi 16 muli!", // rounding up
    "v 4 ceildivsi",                // a count of tiles
    "v 3 floordivsi",               // a row number
    "v 12 muli! p addi!",           // a linear index
    "v 0 slt 0 v subi! v select",   // magnitude
    "v 0 maxsi 255 minsi",          // clamp
    "v p addi! 1 shrsi",            // mean
    "v p 7 shrui xori",             // hash
    "v 1023 andi",                  // mask
    "v 7 remsi p addi",             // a position in a ring
    "v 1 muli! 0 addi",             // a stride of one
    "v 1 addi 3 addi",              // two offsets
    "v %i subi! %y minsi",          // what is left of a range
];

/// The element type, and the number of lanes if it is a vector.
const FLOAT_TYPES: [(&str, usize); 8] = [
    ("f32", 0),
    ("f32", 0),
    ("f32", 0),
    ("f64", 0),
    ("f32", 4),
    ("f32", 8),
    ("f64", 16),
    ("f16", 0),
];

const SIZES: [usize; 5] = [20, 40, 80, 80, 200];

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Float,
    Loop,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    ChangedConstant,
    SwappedOperands,
    /// It is planted in *before*, so that *after* has a flag too many.
    DroppedFlag,
    OneTripMore,
}

#[derive(Clone)]
enum Line {
    Constant(&'static str),
    Op {
        name: &'static str,
        operands: Vec<String>,
        has_flag: bool,
    },
}

/// A function of `%x`, `%y` and `%w`. The result of line `n` is `%n`, and the last is returned.
#[derive(Clone)]
pub struct Kernel {
    ty: (&'static str, usize),
    lines: Vec<Line>,
    /// If the lines are the body of a loop that carries `%acc`.
    bounds: Option<Bounds>,
}

#[derive(Clone, Copy)]
struct Bounds {
    /// Without one the loop runs to `%w`.
    end: Option<u32>,
    step: u32,
    has_extra_trip: bool,
}

fn arity(name: &str) -> usize {
    match name {
        "select" | "fma" => 3,
        "negf" | "exp" | "log" | "tanh" | "sqrt" | "rsqrt" | "floor" | "ceil" | "absf" => 1,
        _ => 2,
    }
}

impl Kernel {
    pub fn new(family: Family, random: &mut fastrand::Rng) -> Kernel {
        let (idioms, start, size, mut kernel) = match family {
            Family::Float => {
                let ty = FLOAT_TYPES[random.usize(..FLOAT_TYPES.len())];
                (
                    &FLOAT_IDIOMS[..],
                    "%x",
                    SIZES[random.usize(..SIZES.len())],
                    Kernel {
                        ty,
                        lines: Vec::new(),
                        bounds: None,
                    },
                )
            }
            Family::Loop => {
                let ty = (["i32", "i32", "i32", "i64"][random.usize(..4)], 0);
                let bounds = Some(Bounds {
                    end: (random.u8(..3) == 0).then_some(16),
                    step: [1, 1, 2, 4][random.usize(..4)],
                    has_extra_trip: false,
                });
                (
                    &INTEGER_IDIOMS[..],
                    "%acc",
                    SIZES[random.usize(..SIZES.len() - 1)],
                    Kernel {
                        ty,
                        lines: Vec::new(),
                        bounds,
                    },
                )
            }
        };
        let mut values = vec!["%y".to_owned(), "%w".to_owned(), start.to_owned()];
        if family == Family::Loop {
            values.push(kernel.append("v %i 2 muli! addi!", start, start));
        }
        while kernel.lines.len() < size {
            let earlier = &values[random.usize(..values.len())];
            let idiom = idioms[random.usize(..idioms.len())];
            values.push(kernel.append(idiom, &values[values.len() - 1], earlier));
        }
        kernel
    }

    /// Appends the lines of an idiom, and gives its result.
    fn append(&mut self, idiom: &'static str, current: &str, earlier: &str) -> String {
        let mut stack: Vec<String> = Vec::new();
        for word in idiom.split(' ') {
            let line = match word {
                "v" | "p" => {
                    stack.push(if word == "v" { current } else { earlier }.to_owned());
                    continue;
                }
                _ if word.starts_with('%') => {
                    stack.push(word.to_owned());
                    continue;
                }
                _ if word.parse::<f64>().is_ok() => Line::Constant(word),
                _ => {
                    let name = word.trim_end_matches('!');
                    let operands = stack.split_off(stack.len() - arity(name));
                    Line::Op {
                        name,
                        operands,
                        has_flag: name != word,
                    }
                }
            };
            stack.push(format!("%{}", self.lines.len()));
            self.lines.push(line);
        }
        stack.remove(0)
    }

    /// A copy with one fault, if the kernel has a place for it.
    pub fn with_fault(&self, fault: Fault, random: &mut fastrand::Rng) -> Option<Kernel> {
        let mut kernel = self.clone();
        let is_float = self.bounds.is_none();
        if let Fault::OneTripMore = fault {
            kernel.bounds.as_mut()?.has_extra_trip = true;
            return Some(kernel);
        }
        let is_ordered = |name: &str| {
            [
                "subf", "divf", "powf", "ogt", "subi", "divsi", "remsi", "slt", "select",
            ]
            .contains(&name)
        };
        let fits = |line: &&mut Line| match (fault, &**line) {
            (Fault::ChangedConstant, Line::Constant(_)) => true,
            (Fault::SwappedOperands, Line::Op { name, .. }) => is_ordered(name),
            (Fault::DroppedFlag, Line::Op { has_flag, .. }) => *has_flag,
            _ => false,
        };
        let places: Vec<&mut Line> = kernel.lines.iter_mut().filter(fits).collect();
        match (fault, random.choice(places)?) {
            (_, Line::Constant(text)) => *text = if is_float { "1.25" } else { "5" },
            (Fault::DroppedFlag, Line::Op { has_flag, .. }) => *has_flag = false,
            (_, Line::Op { operands, .. }) => {
                operands.rchunks_mut(2).take(1).for_each(<[_]>::reverse)
            }
        }
        Some(kernel)
    }

    fn shaped(&self, element: &str) -> String {
        match self.ty.1 {
            0 => element.to_owned(),
            lanes => format!("vector<{lanes}x{element}>"),
        }
    }

    fn line_text(&self, line: &Line) -> String {
        let ty = self.shaped(self.ty.0);
        let (name, operands, has_flag) = match line {
            Line::Constant(text) if self.ty.1 > 0 => {
                return format!("arith.constant dense<{text}> : {ty}");
            }
            Line::Constant(text) => return format!("arith.constant {text} : {ty}"),
            Line::Op {
                name,
                operands,
                has_flag,
            } => (*name, operands.join(", "), *has_flag),
        };
        let flag = match (has_flag, self.bounds) {
            (false, _) => "",
            (true, None) => " fastmath<nnan,ninf>",
            (true, Some(_)) => " overflow<nsw>",
        };
        match name {
            "ogt" => format!("arith.cmpf ogt, {operands} : {ty}"),
            "slt" => format!("arith.cmpi slt, {operands} : {ty}"),
            "select" => format!("arith.select {operands} : {}, {ty}", self.shaped("i1")),
            _ if name != "negf" && arity(name) != 2 || name == "powf" => {
                format!("math.{name} {operands} : {ty}")
            }
            _ => format!("arith.{name} {operands}{flag} : {ty}"),
        }
    }

    pub fn text(&self, name: &str) -> String {
        let (ty, last) = (self.shaped(self.ty.0), self.lines.len() - 1);
        let mut body = String::new();
        for (number, line) in self.lines.iter().enumerate() {
            writeln!(body, "  %{number} = {}", self.line_text(line)).expect("a string grows");
        }
        let header = format!("func.func @{name}(%x: {ty}, %y: {ty}, %w: {ty}) -> {ty}");
        let Some(Bounds {
            end,
            step,
            has_extra_trip,
        }) = self.bounds
        else {
            return format!("{header} {{\n{body}  return %{last} : {ty}\n}}\n");
        };
        let mut prologue =
            format!("  %zero = arith.constant 0 : {ty}\n  %step = arith.constant {step} : {ty}\n");
        let mut limit = "%w";
        if let Some(end) = end {
            prologue += &format!("  %end = arith.constant {end} : {ty}\n");
            limit = "%end";
        }
        if has_extra_trip {
            prologue += &format!("  %further = arith.addi {limit}, %step : {ty}\n");
            limit = "%further";
        }
        format!(
            "{header} {{\n{prologue}  %r = scf.for %i = %zero to {limit} step %step iter_args(%acc = %x) -> {ty} : {ty} {{\n\
             {body}  scf.yield %{last} : {ty}\n  }}\n  return %r : {ty}\n}}\n"
        )
    }
}
