//! What the environment sees of values and of memory, as plain lanes that two runs can compare.
//!
//! Contents are looked at in one arbitrary place, which is the same for both runs. A block that a
//! run made is known by the order in which the environment came to reach it.

use foldcheck_ir::Type;

use super::bounds::USUAL_ALIGNMENT;
use super::cells::CellKind;
use super::polynomial::Address;
use super::windows::Route;
use crate::datum::select_term;
use crate::layout::BLOCK_WIDTH;
use crate::term::Term;
use crate::{Data, Datum, Extent, Lane, Layout, Shaped, Step, Unsupported};

impl Step<'_> {
    /// From here on, the environment can reach any block that `value` points into.
    pub(super) fn observe(&mut self, value: &Datum, ty: Type) -> Result<Datum, Unsupported> {
        let layout = self.layout(ty)?;
        let mut lanes = value.lanes().to_vec();
        match layout.extent {
            Extent::Scalar | Extent::Fixed(_) => return Ok(value.clone()),
            Extent::Rule(_) => {
                let shaped = self.unchecked_shaped(value, ty)?;
                lanes = self.size_lanes(value, ty)?.into_vec();
                lanes.extend(self.observe_elements(&shaped)?);
            }
            Extent::Buffer(_) => {
                let mut view = self.unchecked_view(value, ty)?;
                view.base.block = self.exposure_number(view.base.block);
                let (zero, two) = (self.index(0), self.index(2));
                for (stride, &size) in view.strides.iter_mut().zip(&view.sizes) {
                    let is_unused = self.ult(size, two);
                    let is_unused = self.folded(is_unused);
                    *stride = select_term(self, is_unused, zero, *stride);
                }
                let (seen, poison) = (view.to_datum(self, ty)?, lanes[0].poison);
                lanes = seen
                    .lanes()
                    .iter()
                    .map(|lane| Lane {
                        bits: self.normal_form(lane.bits),
                        poison,
                    })
                    .collect();
            }
            Extent::Pointer(_) | Extent::Fields(_) => self.number_pointers(&mut lanes, layout)?,
        }
        Ok(lanes.into_iter().collect())
    }

    fn normal_form(&mut self, term: Term) -> Term {
        self.normal_address(term).to_term(self)
    }

    fn number_pointers(
        &mut self,
        mut lanes: &mut [Lane],
        layout: Layout,
    ) -> Result<(), Unsupported> {
        match layout.extent {
            Extent::Scalar | Extent::Fixed(_) => {}
            Extent::Pointer(_) => lanes[0].bits = self.exposure_number(lanes[0].bits),
            Extent::Fields(fields) => {
                for &field in fields {
                    let own = lanes
                        .split_off_mut(..field.lanes().count())
                        .expect("a field has its lanes");
                    self.number_pointers(own, field)?;
                }
            }
            Extent::Rule(_) | Extent::Buffer(_) => {
                return Err(Unsupported::new("a shaped value inside a struct"));
            }
        }
        Ok(())
    }

    /// Every element, or the one at the arbitrary index, which is poison if that is out of range.
    pub(super) fn observe_elements(&mut self, shaped: &Shaped) -> Result<Vec<Lane>, Unsupported> {
        let indices = match self.heap().takes_every_index && self.expanded(&shaped.sizes).is_some()
        {
            true => self.indices_to_visit(&shaped.sizes),
            false => vec![self.probe_within(&shaped.sizes)],
        };
        let mut lanes = Vec::new();
        for index in &indices {
            let is_within = self.is_within(index, &shaped.sizes);
            let (mut lane, is_outside) = (self.element(shaped, index)?, self.negation(is_within));
            lane.poison = self.any([lane.poison, is_outside]);
            lanes.push(lane);
        }
        // The two sides must have looked at the same index, though only one may know a size to be 1.
        if let [index] = &indices[..] {
            lanes.extend(index.iter().copied().map(Lane::defined));
        }
        Ok(lanes)
    }

    /// The number by which the environment knows a block.
    pub(super) fn exposure_number(&mut self, number: Term) -> Term {
        let mut exposed = self.int(BLOCK_WIDTH, 0);
        for (when, block) in self.targets(number).0 {
            let (terms, environment, heap) = self.parts();
            let position = environment
                .entry
                .blocks
                .iter()
                .chain(&heap.exposed)
                .position(|&other| other == block);
            let position = position.unwrap_or_else(|| {
                heap.exposed.push(block);
                environment.entry.blocks.len() + heap.exposed.len() - 1
            });
            let own = terms.int(BLOCK_WIDTH, position as i64 + 1);
            exposed = select_term(terms, when, own, exposed);
        }
        exposed
    }

    /// What the environment can reach or, with `first`, only the blocks exposed after that many.
    pub(super) fn observe_memory(&mut self, first: Option<usize>) -> Result<Data, Unsupported> {
        let (_, environment, heap) = self.parts();
        let (mut blocks, mut storages) = match first {
            None => (
                environment.entry.blocks.clone(),
                environment.entry.visible_storages(),
            ),
            Some(_) => Default::default(),
        };
        let from_outside = blocks.len();
        blocks.extend(&heap.exposed[first.unwrap_or(0)..]);
        let mut seen = Data::new();
        for (position, &block) in blocks.iter().enumerate() {
            let (_, environment, heap) = self.parts();
            let (is_dead, storage, bytes) = (
                heap.memory.is_dead(block),
                environment.blocks[block].storage,
                environment.blocks[block].bytes,
            );
            storages.extend((!environment.entry.storages.contains(&storage)).then_some(storage));
            if position >= from_outside {
                // A lane for each unusual alignment, which is poison unless the block promises it.
                let alignment = environment.blocks[block].alignment;
                let promise = |power: u32| Lane {
                    bits: Term::TRUE,
                    poison: if alignment >> power == 0 {
                        Term::TRUE
                    } else {
                        Term::FALSE
                    },
                };
                seen.push(
                    (USUAL_ALIGNMENT.ilog2() + 1..=u16::BITS)
                        .map(promise)
                        .collect(),
                );
            }
            let bytes = (position >= from_outside).then(|| self.normal_form(bytes));
            seen.push(
                [is_dead]
                    .into_iter()
                    .chain(bytes)
                    .map(Lane::defined)
                    .collect(),
            );
        }
        for storage in storages {
            let (terms, environment, heap) = self.parts();
            let contents = heap.memory.contents(environment, storage);
            let own = blocks
                .iter()
                .filter(|&&block| environment.blocks[block].storage == storage);
            let are_all_dead = match own.clone().next() {
                Some(_) => terms.all(own.map(|&block| heap.memory.is_dead(block))),
                None => Term::FALSE,
            };
            let are_all_dead = terms.folded(are_all_dead);
            let cells = self.observe_cells(storage, contents)?;
            seen.push(
                cells
                    .lanes()
                    .iter()
                    .map(|lane| Lane {
                        poison: self.any([lane.poison, are_all_dead]),
                        ..*lane
                    })
                    .collect(),
            );
        }
        Ok(seen)
    }

    /// The cell at an arbitrary address, as each kind that is stored in `storage`.
    pub(super) fn observe_cells(
        &mut self,
        storage: usize,
        contents: Term,
    ) -> Result<Datum, Unsupported> {
        let kinds = self.environment().storages[storage].kinds.clone();
        let cell = |kind: CellKind| {
            let (position, bytes) = (self.probe(1)[0], self.index(kind.bytes.into()));
            let address = self.product(position, bytes);
            let address: Address = self.normal_address(address);
            self.read_cell(contents, address, kind, &Route::Unknown)
        };
        kinds.into_iter().map(cell).collect()
    }
}
