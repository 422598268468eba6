//! Chooses how the arguments and results of *before* travel in *after*.

use std::ops::Range;

use foldcheck_ir::{
    AttrKind, Attribute, Context, DYNAMIC, Module, Op, Trait, Type, TypeKind, Value,
};
use foldcheck_semantics::{Assumptions, Carrier, Encoding, declared_index_width};

use crate::Function;
use crate::function::{WRITABLE, attributes_of_values};

/// The widths of `index` that a signature may show, where nothing else gives one.
const INDEX_WIDTHS: [u32; 2] = [64, 32];

#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub index_width: u32,
    pub(super) parameters: Vec<Parameter>,
    pub(super) results: Vec<Returned>,
    /// Whether every value has the same layout on both sides.
    is_plain: bool,
}

/// A parameter of *before*, or an out-parameter of *after*.
#[derive(Clone, Debug)]
pub(super) struct Parameter {
    /// Its type in *before*. An out-parameter has none.
    pub old: Option<Type>,
    /// The type in which both sides are given it, which for a tensor may be a memref.
    pub common: Type,
    /// The parameters of *after* that carry it.
    pub new: Range<usize>,
    /// Whether it is a buffer that *after* may overwrite unobserved.
    pub is_scratch: bool,
}

/// A result of *before*.
#[derive(Clone, Copy, Debug)]
pub(super) struct Returned {
    pub old: Type,
    pub route: Route,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    /// It is the next result of *after*, which represents a value of this type.
    Result(Type),
    /// It is written to the parameter at this position.
    OutParameter(usize),
    /// It is always an argument, so *after* does not return it.
    Dropped,
}

impl Parameter {
    pub fn is_bufferized(&self) -> bool {
        self.old.is_some_and(|old| old != self.common)
    }
}

impl Mapping {
    /// The mapping between two functions or declarations whose signatures differ, if there is one.
    pub fn between(
        [before, after]: [Function<'_>; 2],
        index_width: Option<u32>,
    ) -> Option<Mapping> {
        let signature = |function: Function<'_>| {
            let module = function.program.module();
            let signature = module.function_signature(function.op);
            let signature = signature.filter(|_| module.has_trait(function.op, Trait::Function));
            signature.map(|(inputs, results)| (inputs.to_vec(), results.to_vec()))
        };
        let (old, new) = (signature(before)?, signature(after)?);
        if old == new {
            return None;
        }
        let given = index_width.or(declared_index_width(before.module(), before.op).ok()?);
        let widths = given
            .as_ref()
            .map_or(&INDEX_WIDTHS[..], std::slice::from_ref);
        let mut matchers = widths.iter().flat_map(|&index_width| {
            [false, true].map(|has_bare_pointers| Matcher {
                before,
                after,
                index_width,
                has_bare_pointers,
            })
        });
        matchers.find_map(|matcher| matcher.mapping((&old.0, &old.1), (&new.0, &new.1)))
    }

    pub fn needs_conversions(&self) -> bool {
        !self.is_plain
    }

    /// Whether the common signature is not that of *before*.
    pub(super) fn changes_before(&self) -> bool {
        let is_returned = |result: &Returned| matches!(result.route, Route::Result(_));
        self.parameters.iter().any(Parameter::is_bufferized)
            || !self.results.iter().all(is_returned)
    }

    /// Whether a call in *after* can be put in the form of *before*. A callee that returns a tensor
    /// may return any view of any buffer, which such a call would not show.
    pub fn suits_calls(&self) -> bool {
        let is_direct =
            |result: &Returned| matches!(result.route, Route::Result(ty) if ty == result.old);
        self.results.iter().all(is_direct)
    }

    pub(super) fn out_parameters(&self) -> Range<usize> {
        let own = self.parameters.iter().filter(|one| one.old.is_some());
        own.count()..self.parameters.len()
    }
}

/// One calling convention, tried on two signatures.
struct Matcher<'a> {
    before: Function<'a>,
    after: Function<'a>,
    index_width: u32,
    has_bare_pointers: bool,
}

type Signature<'a> = (&'a [Type], &'a [Type]);

impl Matcher<'_> {
    fn context(&self) -> &Context {
        self.before.module().context()
    }

    fn mapping(&self, (inputs, outputs): Signature<'_>, new: Signature<'_>) -> Option<Mapping> {
        let mut parameters = Vec::new();
        for &old in inputs {
            let mut parameter = self.parameter(old, new.0, &parameters)?;
            let [attributes, _] = attributes_of_values(self.before.module(), self.before.op);
            let own = attributes
                .get(parameters.len())
                .map_or(&[][..], Vec::as_slice);
            let is_read_only = |&(name, value): &(&str, Attribute)| match name {
                WRITABLE => value == Attribute::FALSE,
                "bufferization.access" => {
                    self.is_declaration() && self.context().as_str(value) == Some("read")
                }
                _ => false,
            };
            parameter.is_scratch = parameter.is_bufferized() && !own.iter().any(is_read_only);
            parameters.push(parameter);
        }
        let has_out_parameters = next_position(&parameters) < new.0.len();
        let mapping = [false, true].into_iter().find_map(|drops_arguments| {
            let mut parameters = parameters.clone();
            let mut results = Vec::new();
            for (position, &old) in outputs.iter().enumerate() {
                let route = if drops_arguments && self.is_always_an_argument(position) {
                    Route::Dropped
                } else if has_out_parameters && is_buffer_or_tensor(self.context(), old) {
                    parameters.push(self.out_parameter(old, new.0, &parameters)?);
                    Route::OutParameter(parameters.len() - 1)
                } else {
                    Route::Result(old)
                };
                results.push(Returned { old, route });
            }
            self.match_results(&mut results, new.1)?;
            (next_position(&parameters) == new.0.len()).then_some(Mapping {
                index_width: self.index_width,
                parameters,
                results,
                is_plain: false,
            })
        })?;
        let is_plain = [(inputs, new.0), (outputs, new.1)]
            .into_iter()
            .all(|(old, new)| have_same_layouts(self.before, old, new, self.index_width));
        self.keeps_attributes(&mapping).then_some(Mapping {
            is_plain,
            ..mapping
        })
    }

    fn is_declaration(&self) -> bool {
        self.before.program.is_declaration(self.before.op)
    }

    /// The parameter of type `old` that starts where the `earlier` ones end.
    fn parameter(&self, old: Type, new: &[Type], earlier: &[Parameter]) -> Option<Parameter> {
        let start = next_position(earlier);
        let first = *new.get(start)?;
        let is_spread = first != old
            && is_buffer_or_tensor(self.context(), old)
            && !self.has_bare_pointers
            && matches!(
                self.carrier(first)?.layout.extent,
                foldcheck_semantics::Extent::Pointer(_)
            );
        let count = match is_spread {
            true => 3 + 2 * self.context().shape(old)?.len(),
            false => 1,
        };
        let carriers = new
            .get(start..start + count)?
            .iter()
            .map(|&ty| self.carrier(ty));
        // Nothing says which layout a descriptor was made for, but the identity suits them all.
        let common = self.represented(old, &carriers.collect::<Option<Vec<_>>>()?, false)?;
        Some(Parameter {
            old: Some(old),
            common,
            new: start..start + count,
            is_scratch: false,
        })
    }

    fn out_parameter(
        &self,
        result: Type,
        new: &[Type],
        earlier: &[Parameter],
    ) -> Option<Parameter> {
        let parameter = self.parameter(result, new, earlier)?;
        let is_buffer = matches!(
            self.context().type_kind(parameter.common),
            TypeKind::MemRef { .. }
        );
        (is_buffer && self.context().shape(result).is_some()).then_some(Parameter {
            old: None,
            is_scratch: true,
            ..parameter
        })
    }

    /// Pairs the results that *after* returns with `new`, or with the fields of its one struct.
    fn match_results(&self, results: &mut [Returned], new: &[Type]) -> Option<()> {
        let mut returned: Vec<_> = results.iter_mut().collect();
        returned.retain(|result| matches!(result.route, Route::Result(_)));
        let mut carriers: Vec<_> = new
            .iter()
            .map(|&ty| self.carrier(ty))
            .collect::<Option<_>>()?;
        if let ([packed], 2..) = (&carriers[..], returned.len()) {
            carriers = packed.fields()?;
        }
        (carriers.len() == returned.len()).then_some(())?;
        for (result, carrier) in returned.into_iter().zip(carriers) {
            result.route = Route::Result(self.represented(result.old, &[carrier], true)?);
        }
        Some(())
    }

    /// The type of the value that `carriers` represent, if that is `old` or a buffer for it.
    fn represented(&self, old: Type, carriers: &[Carrier], has_any_strides: bool) -> Option<Type> {
        let context = self.context();
        let encodes = |ty: &Type| {
            let layout = self.carrier(*ty).map(|own| own.layout);
            layout.is_some_and(|layout| {
                Encoding::of(context, (*ty, layout), carriers, self.index_width).is_some()
            })
        };
        let only = match carriers {
            [carrier] => carrier.ty,
            _ => None,
        };
        if only == Some(self.before.program.representation(old)) {
            return Some(old);
        }
        let TypeKind::Tensor {
            shape,
            element,
            encoding: None,
        } = context.type_kind(old)
        else {
            return Some(old).filter(|ty| only == Some(old) || encodes(ty));
        };
        if let Some(new) = only.filter(|&ty| is_buffer_or_tensor(context, ty)) {
            let is_alike =
                (context.shape(new), context.element_type(new)) == (shape.as_deref(), *element);
            let is_buffer = matches!(context.type_kind(new), TypeKind::MemRef { .. });
            return (new == old || is_alike && is_buffer).then_some(new);
        }
        let any_strides = context.intern_attr(AttrKind::Strided {
            strides: vec![DYNAMIC; shape.as_ref()?.len()].into(),
            offset: DYNAMIC,
        });
        let layouts = has_any_strides
            .then_some(Some(any_strides))
            .into_iter()
            .chain([None]);
        let buffer = |layout| {
            context.intern_type(TypeKind::MemRef {
                shape: shape.clone(),
                element: *element,
                layout,
                memory_space: None,
            })
        };
        layouts.map(buffer).find(encodes)
    }

    fn carrier(&self, ty: Type) -> Option<Carrier> {
        carrier(self.before, ty, self.index_width)
    }

    /// Whether each return of *before* gives one and the same memref argument at `position`.
    fn is_always_an_argument(&self, position: usize) -> bool {
        let module = self.before.module();
        let uncast = |value: Value| {
            let source = |&value: &Value| {
                let cast = module
                    .defining_op(value)
                    .filter(|&op| module.op_name(op) == "memref.cast");
                cast.map(|op| module.operand(op, 0))
            };
            std::iter::successors(Some(value), source)
                .take(module.op_capacity())
                .last()
        };
        let is_buffer = |value| {
            matches!(
                self.context().type_kind(module.value_type(value)),
                TypeKind::MemRef { .. }
            )
        };
        let mut values =
            returns(module, self.before.op).map(|op| uncast(module.operand(op, position)));
        let Some(Some(first)) = values.next() else {
            return false;
        };
        is_buffer(first)
            && self.before.parameters().contains(&first)
            && values.all(|value| value == Some(first))
    }

    /// A value may lose attributes where its type changes, and may not gain any.
    fn keeps_attributes(&self, mapping: &Mapping) -> bool {
        let [old, new] =
            [self.before, self.after].map(|side| attributes_of_values(side.module(), side.op));
        let (_, new_results) = self
            .after
            .module()
            .function_signature(self.after.op)
            .unwrap_or_default();
        let new_inputs = self
            .after
            .module()
            .function_signature(self.after.op)
            .unwrap_or_default()
            .0;
        let keeps = |old: Option<&Vec<_>>, new: Option<&Vec<_>>, is_converted: bool| {
            let [old, new] = [old, new].map(|list| list.map_or(&[][..], Vec::as_slice));
            let is_in = |others: &[(&str, Attribute)], entry: &(&str, Attribute)| {
                others.contains(entry)
                    || entry.0.starts_with("bufferiz") && (is_converted || entry.0 != WRITABLE)
            };
            new.iter().all(|entry| is_in(old, entry))
                && (is_converted || old.iter().all(|entry| is_in(new, entry)))
        };
        let parameters = mapping
            .parameters
            .iter()
            .enumerate()
            .all(|(position, parameter)| {
                let is_converted = parameter.old != Some(new_inputs[parameter.new.start]);
                let mut carriers = parameter.new.clone();
                carriers
                    .all(|carrier| keeps(old[0].get(position), new[0].get(carrier), is_converted))
            });
        let is_one_to_one = new_results.len() == mapping.results.len();
        parameters
            && new_results
                .iter()
                .enumerate()
                .all(|(position, &ty)| match is_one_to_one {
                    true => keeps(
                        old[1].get(position),
                        new[1].get(position),
                        mapping.results[position].old != ty,
                    ),
                    false => keeps(None, new[1].get(position), true),
                })
    }
}

fn carrier(function: Function<'_>, ty: Type, index_width: u32) -> Option<Carrier> {
    let layout = function
        .program
        .layout(ty, Assumptions::with_index_width(index_width));
    Some(Carrier {
        ty: Some(ty),
        layout: layout.ok()?,
    })
}

/// Whether values of the `new` types stand for those of the `old` with no conversion.
pub(crate) fn have_same_layouts(
    function: Function<'_>,
    old: &[Type],
    new: &[Type],
    index_width: u32,
) -> bool {
    let is_same = |(&old, &new): (&Type, &Type)| {
        let carriers = carrier(function, old, index_width).zip(carrier(function, new, index_width));
        old == new
            || function.program.representation(old) == new
            || carriers.is_some_and(|(own, carrier)| {
                let encoding = Encoding::of(
                    function.module().context(),
                    (old, own.layout),
                    &[carrier],
                    index_width,
                );
                own.layout == carrier.layout && encoding == Some(Encoding::Elements)
            })
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same)
}

fn next_position(parameters: &[Parameter]) -> usize {
    parameters.last().map_or(0, |last| last.new.end)
}

fn is_buffer_or_tensor(context: &Context, ty: Type) -> bool {
    matches!(
        context.type_kind(ty),
        TypeKind::MemRef { .. } | TypeKind::Tensor { .. }
    )
}

/// The ops with which a function returns.
pub(super) fn returns(module: &Module, function: Op) -> impl Iterator<Item = Op> {
    let blocks = module.blocks(module.regions(function)[0]);
    let terminators = blocks.filter_map(|block| module.last_op(block));
    let count = module
        .function_signature(function)
        .map(|(_, results)| results.len());
    terminators.filter(move |&op| {
        module.has_trait(op, Trait::ReturnLike) && Some(module.operands(op).len()) == count
    })
}
