//! Choosing the names of values and blocks, by MLIR's rules.
//!
//! In custom form a region continues from the last number of the region around it, so siblings
//! reuse numbers. In generic form no number is used twice, and later regions get the lower ones.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Text;
use crate::parser::is_name_byte;
use crate::{Block, Module, Op, Region, Trait, Value};

#[derive(Clone, Copy, Default)]
enum Stem {
    /// The value is defined outside what is being printed, which only invalid IR allows.
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into `Names::words`.
    Word(u32),
}

#[derive(Clone, Copy, Default)]
struct Name {
    stem: Stem,
    /// For one of several results under one name, its position there plus one.
    place_in_pack: u32,
}

impl Stem {
    fn at(self, place_in_pack: u32) -> Name {
        Name {
            stem: self,
            place_in_pack,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

#[derive(Default)]
pub(super) struct Names {
    /// By value, when the whole module is printed.
    dense: Vec<Name>,
    /// Otherwise, so that printing one function takes no time for the others.
    sparse: FxHashMap<Value, Name>,
    labels: FxHashMap<Block, u32>,
    words: Vec<Rc<str>>,
    words_in_scope: FxHashSet<Rc<str>>,
}

impl Names {
    pub fn new(module: &Module, op: Op, is_generic: bool) -> Self {
        let is_outermost = |&op: &Op| {
            module.parent_op(op).is_none()
                || (module.has_trait(op, Trait::IsolatedFromAbove)
                    && module.operands(op).is_empty())
        };
        let scope = module.ancestors(op).find(is_outermost).unwrap_or(op);
        let mut names = Self::default();
        if scope == module.root() {
            names.dense = vec![Name::default(); module.value_capacity()];
        }
        let mut counters = Counters::default();
        names.name_results(module, scope, is_generic, &mut counters);
        if !is_generic {
            module
                .regions(scope)
                .iter()
                .for_each(|&region| names.name_nested(module, region, counters));
            return names;
        }
        let mut pending = module.regions(scope).to_vec();
        while let Some(region) = pending.pop() {
            names.name_region(module, region, true, &mut counters, &mut pending);
        }
        names
    }

    fn name_nested(&mut self, module: &Module, region: Region, mut counters: Counters) {
        let (first_word, mut inner) = (self.words.len(), Vec::new());
        self.name_region(module, region, false, &mut counters, &mut inner);
        let own_words = first_word..self.words.len();
        inner
            .into_iter()
            .for_each(|region| self.name_nested(module, region, counters));
        for word in &self.words[own_words] {
            self.words_in_scope.remove(word);
        }
    }

    /// Names what is directly in a region, and adds the regions of its ops to `inner`.
    fn name_region(
        &mut self,
        module: &Module,
        region: Region,
        is_generic: bool,
        counters: &mut Counters,
        inner: &mut Vec<Region>,
    ) {
        for (position, block) in (0..).zip(module.blocks(region)) {
            if position > 0 {
                self.labels.insert(block, position);
            }
            for &argument in module.block_arguments(block) {
                let stem = if position == 0 {
                    Stem::Argument(next(&mut counters.argument))
                } else {
                    Stem::Number(next(&mut counters.value))
                };
                self.set(argument, stem.at(0));
            }
            for op in module.ops(block) {
                self.name_results(module, op, is_generic, counters);
                inner.extend_from_slice(module.regions(op));
            }
        }
    }

    /// A result with a suggested name starts a pack, which the unnamed ones after it join.
    fn name_results(&mut self, module: &Module, op: Op, is_generic: bool, counters: &mut Counters) {
        let suggest = module
            .def(op)
            .and_then(|def| def.result_name)
            .filter(|_| !is_generic);
        let mut previous: Option<(Value, Name)> = None;
        for (index, result) in module.results(op).enumerate() {
            let word = suggest
                .and_then(|suggest| suggest(module, op, index))
                .filter(|word| !word.is_empty());
            let name = match (word, previous) {
                (Some(word), _) => self.unique_word(word, counters).at(0),
                (None, None) => Stem::Number(next(&mut counters.value)).at(0),
                (None, Some((value, name))) => {
                    let place = name.place_in_pack.max(1);
                    self.set(value, name.stem.at(place));
                    name.stem.at(place + 1)
                }
            };
            self.set(result, name);
            previous = Some((result, name));
        }
    }

    fn unique_word(&mut self, mut word: String, counters: &mut Counters) -> Stem {
        if !word.bytes().all(is_name_byte) {
            let replaced = |byte| if is_name_byte(byte) { byte } else { b'_' };
            word = word.bytes().map(replaced).map(char::from).collect();
        }
        // These would clash with the numbered names.
        if word
            .trim_start_matches("arg")
            .starts_with(|c: char| c.is_ascii_digit())
        {
            word.insert(0, '_');
        }
        let base = word.len();
        while self.words_in_scope.contains(word.as_str()) {
            word.truncate(base);
            word.push('_');
            word.push_str(itoa::Buffer::new().format(next(&mut counters.conflict)));
        }
        let word = Rc::<str>::from(word);
        self.words_in_scope.insert(word.clone());
        self.words.push(word);
        Stem::Word(self.words.len() as u32 - 1)
    }

    fn set(&mut self, value: Value, name: Name) {
        match self.dense.get_mut(value.index()) {
            Some(slot) => *slot = name,
            None => _ = self.sparse.insert(value, name),
        }
    }

    fn get(&self, value: Value) -> Name {
        self.dense
            .get(value.index())
            .or_else(|| self.sparse.get(&value))
            .copied()
            .unwrap_or_default()
    }

    fn write_stem(&self, stem: Stem, text: &mut Text) {
        match stem {
            Stem::Unknown => text.write("<<UNKNOWN SSA VALUE>>"),
            Stem::Number(number) => text.enclosed("%", "", |text| text.number(number)),
            Stem::Argument(number) => text.enclosed("%arg", "", |text| text.number(number)),
            Stem::Word(index) => {
                text.enclosed("%", "", |text| text.write(&self.words[index as usize]))
            }
        }
    }

    pub fn write_use(&self, value: Value, text: &mut Text) {
        let name = self.get(value);
        self.write_stem(name.stem, text);
        if let Some(position) = name.place_in_pack.checked_sub(1) {
            text.write("#");
            text.number(position);
        }
    }

    /// `%a, %b:2 = `, or nothing for an op without results.
    pub fn write_results(&self, module: &Module, op: Op, text: &mut Text) {
        let mut names = module.results(op).map(|result| self.get(result)).peekable();
        while let Some(mut name) = names.next() {
            while let Some(later) = names.next_if(|later| later.place_in_pack > 1) {
                name = later;
            }
            self.write_stem(name.stem, text);
            if name.place_in_pack > 0 {
                text.write(":");
                text.number(name.place_in_pack);
            }
            text.write(if names.peek().is_some() { ", " } else { " = " });
        }
    }

    /// The position of a block in its region.
    pub fn label(&self, block: Block) -> u32 {
        self.labels.get(&block).copied().unwrap_or(0)
    }

    pub fn write_label(&self, block: Block, text: &mut Text) {
        text.write("^bb");
        text.number(self.label(block));
    }
}
