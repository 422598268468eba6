//! The text of one function while recipes write it, and the values that are in scope.

use std::cell::{Cell, RefCell};
use std::fmt::{Display, Write};

use super::{Family, Kind, Recipe, Role, Ty, Var, list, types_of};

/// How many recipes are drawn for one step, since some decline.
const DRAWS: usize = 8;
/// No recipe is drawn inside more regions than this.
const MAX_DEPTH: usize = 4;

/// What a generator decides for one program.
#[derive(Clone, Debug)]
pub struct Settings {
    pub family: &'static Family,
    /// The name of the function. Those of its globals and callees start with it.
    pub name: String,
    pub seed: u64,
    /// The op that defines a function, and the one that returns from it.
    pub function_ops: [&'static str; 2],
    /// A recipe that writes one of these ops is taken back.
    pub omitted_ops: Vec<&'static str>,
    /// The element type of most values.
    pub element: &'static str,
    /// The size of most dimensions. Ops fit together far more often if sizes recur.
    pub size: i64,
    /// Out of 100 sizes and offsets, how many are dynamic.
    pub dynamic_share: usize,
    /// How many memref arguments there should be at most.
    pub buffer_arguments: usize,
    /// Whether those promise not to overlap. A fault that needs an overlap is only disputed.
    pub has_distinct_arguments: bool,
}

/// A private function that [`Writer::outline`] wrote.
pub struct Callee {
    /// Its name, with the `@`.
    pub symbol: String,
    pub arguments: Vec<Var>,
    /// What it returns. These values are not in the caller's scope.
    pub results: Vec<Var>,
}

#[derive(Default)]
struct Block {
    text: String,
    values: Vec<Var>,
}

#[derive(Default)]
struct Text {
    symbols: String,
    arguments: Vec<Var>,
    /// The start of the function, the rest of its body, and then each open region.
    blocks: Vec<Block>,
    exit: String,
    results: Vec<Var>,
}

/// Writes one function. Every method takes `&self`, so that calls nest inside `format!`.
pub struct Writer {
    pub settings: Settings,
    random: RefCell<fastrand::Rng>,
    names: Cell<u32>,
    text: RefCell<Text>,
}

/// Random choices.
impl Writer {
    /// A number below `bound`, or 0.
    pub fn below(&self, bound: usize) -> usize {
        // A `usize` would be drawn differently on 32-bit hosts.
        self.random.borrow_mut().u32(..bound.max(1) as u32) as usize
    }

    /// A number from `low` to `high`, both included, or `low` if there is none.
    pub fn between(&self, low: i64, high: i64) -> i64 {
        self.random.borrow_mut().i64(low..=high.max(low))
    }

    /// True about `percent` times in 100.
    pub fn chance(&self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn one_of<T: Clone, const N: usize>(&self, choices: [T; N]) -> T {
        choices[self.below(N)].clone()
    }

    pub fn pick<'a, T>(&self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len()))
    }

    /// The numbers below `count`, in any order.
    pub fn permutation(&self, count: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..count);
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }
}

/// Values.
impl Writer {
    /// A new name, which is not yet in scope. A memref starts as a block of its own.
    pub fn fresh(&self, ty: &Ty) -> Var {
        let number = self.names.replace(self.names.get() + 1);
        Var {
            number,
            ty: ty.clone(),
            range: None,
            role: Role::None,
            attributes: "",
            blocks: u64::from(ty.kind == Kind::MemRef) << (number % u64::BITS),
        }
    }

    /// Makes a fresh value an argument of the function.
    pub fn argument(&self, value: Var) -> Var {
        self.text.borrow_mut().arguments.push(value.clone());
        value
    }

    pub fn arguments(&self) -> Vec<Var> {
        self.text.borrow().arguments.clone()
    }

    /// The values in scope that pass a test, oldest first.
    pub fn all(&self, is_wanted: impl Fn(&Var) -> bool) -> Vec<Var> {
        let text = self.text.borrow();
        let defined = text.blocks.iter().flat_map(|block| &block.values);
        let values = text.arguments.iter().chain(defined);
        let mut found: Vec<Var> = values.filter(|value| is_wanted(value)).cloned().collect();
        found.sort_by_key(|value| value.number);
        found
    }

    /// A value in scope that passes a test, most often a recent one.
    pub fn find(&self, is_wanted: impl Fn(&Var) -> bool) -> Option<Var> {
        let found = self.all(is_wanted);
        let age = self.below(found.len()).min(self.below(found.len()));
        found.into_iter().nth_back(age)
    }

    /// Brings into scope a value that the recipe's own text defines.
    pub fn bind(&self, value: Var) -> Var {
        self.in_block(|block| block.values.push(value.clone()));
        value
    }

    /// Has the function return a value of its outermost region. All unused values there are
    /// returned anyway, apart from memrefs and what [`Writer::at_entry`] defines.
    pub fn observe(&self, value: &Var) {
        self.text.borrow_mut().results.push(value.clone());
    }
}

/// Ops and regions.
impl Writer {
    fn in_block<T>(&self, change: impl FnOnce(&mut Block) -> T) -> T {
        change(
            self.text
                .borrow_mut()
                .blocks
                .last_mut()
                .expect("a block is open"),
        )
    }

    /// Writes any text, such as an op without results.
    pub fn op(&self, text: impl Display) {
        self.in_block(|block| append(&mut block.text, text));
    }

    /// Writes an op with one result, of type `ty`.
    pub fn value(&self, ty: &Ty, text: impl Display) -> Var {
        self.define(self.fresh(ty), text)
    }

    /// Writes an op whose one result is a fresh value of which more is known than its type.
    pub fn define(&self, result: Var, text: impl Display) -> Var {
        self.op(format_args!("{result} = {text}"));
        self.bind(result)
    }

    /// Writes an op with any number of results.
    pub fn values(&self, types: &[Ty], text: impl Display) -> Vec<Var> {
        let results = Vec::from_iter(types.iter().map(|ty| self.bind(self.fresh(ty))));
        let equals = if results.is_empty() { "" } else { " = " };
        self.op(format_args!("{}{equals}{text}", list(&results)));
        results
    }

    /// The text that `fill` writes with `arguments` in scope, without braces or a block header.
    pub fn region(&self, arguments: &[Var], fill: impl FnOnce() -> Option<()>) -> Option<String> {
        let block = Block {
            text: String::new(),
            values: arguments.to_vec(),
        };
        self.text.borrow_mut().blocks.push(block);
        let filled = fill();
        let block = self.text.borrow_mut().blocks.pop()?;
        filled.map(|()| block.text)
    }

    /// How many regions are open inside the function.
    pub fn depth(&self) -> usize {
        self.text.borrow().blocks.len().saturating_sub(2)
    }

    /// Has `write` write at the start of the function, where it sees only what is defined there.
    /// A scalar from there that nothing uses is dropped, so its op must have no effect.
    pub fn at_entry<T>(&self, write: impl FnOnce() -> T) -> T {
        let later = self.text.borrow_mut().blocks.split_off(1);
        let written = write();
        self.text.borrow_mut().blocks.extend(later);
        written
    }

    /// Writes an op just before the function returns.
    pub fn at_exit(&self, text: impl Display) {
        append(&mut self.text.borrow_mut().exit, text);
    }

    /// Writes an op before the function. `text` is given a new symbol, with its `@`, to define.
    pub fn symbol(&self, text: impl FnOnce(&str) -> String) -> String {
        let number = self.names.replace(self.names.get() + 1);
        let symbol = format!("@{}_{number}", self.settings.name);
        let text = text(&symbol);
        append(&mut self.text.borrow_mut().symbols, text);
        symbol
    }

    /// Makes a private function of what `fill` writes and gives. The values that it uses from the
    /// scope become its arguments, so all that is known of them holds inside it.
    pub fn outline(&self, fill: impl FnOnce() -> Option<Vec<Var>>) -> Option<Callee> {
        let mut results = Vec::new();
        let body = self.region(&[], || {
            results = fill()?;
            self.op(self.return_of(&results));
            Some(())
        })?;
        let used = self.all(|value| value.count_in(&body) > 0).into_iter();
        // A promise about the caller's argument need not hold beside the views of it that are passed too.
        let arguments = Vec::from_iter(used.map(|value| value.with_attributes("")));
        let symbol = self.symbol(|symbol| {
            self.function_text(&format!("private {symbol}"), &arguments, &results, &body)
        });
        Some(Callee {
            symbol,
            arguments,
            results,
        })
    }

    fn return_of(&self, results: &[Var]) -> String {
        let colon = if results.is_empty() { "" } else { " : " };
        let op = self.settings.function_ops[1];
        format!("{op} {}{colon}{}", list(results), types_of(results))
    }

    fn function_text(&self, name: &str, arguments: &[Var], results: &[Var], body: &str) -> String {
        let (op, arguments) = (
            self.settings.function_ops[0],
            list(
                arguments
                    .iter()
                    .map(|each| format!("{} {}", each.declaration(), each.attributes)),
            ),
        );
        format!(
            "{op} {name}({arguments}) -> ({}) {{\n{body}}}",
            types_of(results)
        )
    }
}

/// Running recipes.
impl Writer {
    /// The text of a function of the family, after that of its globals and callees.
    pub fn program(settings: Settings) -> String {
        let writer = Writer {
            random: RefCell::new(fastrand::Rng::with_seed(settings.seed)),
            settings,
            names: Cell::new(0),
            text: RefCell::new(Text {
                blocks: vec![Block::default(), Block::default()],
                ..Text::default()
            }),
        };
        let (fewest, most) = writer.settings.family.length;
        writer.grow(fewest + writer.below(most + 1 - fewest));

        let Text {
            symbols,
            mut arguments,
            blocks,
            exit,
            mut results,
        } = writer.text.take();
        let mut body = [&*blocks[0].text, &blocks[1].text, &exit].concat();
        for value in &blocks[1].values {
            if value.ty.kind != Kind::MemRef
                && value.count_in(&body) == 1
                && !results.contains(value)
            {
                results.push(value.clone());
            }
        }
        append(&mut body, writer.return_of(&results));
        for value in blocks[0].values.iter().rev() {
            if value.ty.kind == Kind::Scalar && value.count_in(&body) == 1 {
                remove_definition(&mut body, value);
            }
        }
        arguments.retain(|argument| argument.count_in(&body) > 0);
        let name = format!("@{}", writer.settings.name);
        symbols + &writer.function_text(&name, &arguments, &results, &body)
    }

    /// Runs up to `count` recipes of the family.
    pub fn grow(&self, count: usize) {
        for _ in 0..count {
            self.draw(self.settings.family.recipes);
        }
    }

    /// Runs one of `recipes`, by weight. It tries others if that declines.
    pub fn draw(&self, recipes: &[(u32, Recipe)]) -> Option<()> {
        (self.depth() <= MAX_DEPTH).then_some(())?;
        let total: u32 = recipes.iter().map(|(weight, _)| weight).sum();
        (0..DRAWS).find_map(|_| {
            let (point, mut end) = (self.below(total as usize) as u32, 0);
            let (_, recipe) = recipes.iter().find(|(weight, _)| {
                end += weight;
                point < end
            })?;
            self.attempt(|| recipe(self))
        })
    }

    /// Runs `write`, and takes back what it wrote if it declines or uses an omitted op.
    pub fn attempt<T>(&self, write: impl FnOnce() -> Option<T>) -> Option<T> {
        let (lengths, counts): (Vec<_>, Vec<_>) = {
            let mut text = self.text.borrow_mut();
            let lengths = text.strings().map(|string| string.len()).collect();
            (lengths, text.lists().map(|list| list.len()).collect())
        };
        let written = write();
        let mut text = self.text.borrow_mut();
        let is_omitted = |(string, &start): (&mut String, &usize)| {
            self.settings
                .omitted_ops
                .iter()
                .any(|op| names_op(&string[start..], op))
        };
        if written.is_some() && !text.strings().zip(&lengths).any(is_omitted) {
            return written;
        }
        text.strings()
            .zip(lengths)
            .for_each(|(string, length)| string.truncate(length));
        text.lists()
            .zip(counts)
            .for_each(|(list, count)| list.truncate(count));
        None
    }
}

impl Text {
    fn strings(&mut self) -> impl Iterator<Item = &mut String> {
        let blocks = self.blocks.iter_mut().map(|block| &mut block.text);
        blocks.chain([&mut self.symbols, &mut self.exit])
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Var>> {
        let blocks = self.blocks.iter_mut().map(|block| &mut block.values);
        blocks.chain([&mut self.arguments, &mut self.results])
    }
}

fn append(text: &mut String, line: impl Display) {
    writeln!(text, "{line}").expect("a string takes any text");
}

/// Takes out the line that defines `value`, if that is all of its op.
fn remove_definition(text: &mut String, value: &Var) {
    let start = format!("{value} = ");
    let is_definition = |line: &&str| line.starts_with(&start) && !line.ends_with("{\n");
    *text = text
        .split_inclusive('\n')
        .filter(|line| !is_definition(line))
        .collect();
}

fn names_op(text: &str, op: &str) -> bool {
    let continues_name = |next: char| next.is_ascii_alphanumeric() || "_.".contains(next);
    text.match_indices(op)
        .any(|(start, _)| !text[start + op.len()..].starts_with(continues_name))
}
