//! What a meaning works with while it describes one execution of one op.

use std::ops::{Deref, DerefMut};

use foldcheck_ir::{Attribute, Context, Module, Op, OpKind, PropertyDef, Type, Value};
use foldcheck_numbers::{FloatFormat, Rounding};

use crate::body::Values;
use crate::command::{Command, Recorded};
use crate::datum::{Datum, Lane};
use crate::symbolic::{Environment, OpaqueFunction, Symbolic};
use crate::term::{FloatPrim, Prim, Term, Terms};
use crate::{
    Assumptions, Element, Extent, Flow, Lanes, Layout, OpenPoint, OpenPoints, Program, Signature,
    Unsupported,
};

/// One execution of one op. It dereferences to the [`Terms`] being built.
///
/// How often a meaning calls [`Step::choose`] and [`Step::opaque`] must not depend on whether its
/// operands are constants, because the interpreter replays those values by counting.
pub struct Step<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) op: Op,
    pub(crate) operands: &'a [Datum],
    pub(crate) resumed: Option<Resumed<'a>>,
    pub(crate) assumptions: Assumptions,
    pub(crate) terms: &'a mut Terms,
    pub(crate) effects: &'a mut Effects,
    /// Absent in the interpreter, which is told the value of each opaque result.
    pub(crate) symbolic: Option<Symbolic<'a>>,
    /// The SSA values in scope. Without them, a [`Command`] asks for each.
    pub(crate) values: Option<&'a Values>,
    pub(crate) iteration: &'a [Term],
    /// Whether an elementwise op is running on one element of each shaped operand.
    pub(crate) is_element: bool,
}

/// The region that has just yielded to its op.
#[derive(Clone, Copy)]
pub struct Resumed<'a> {
    pub region: usize,
    /// What the region was entered with.
    pub arguments: &'a [Datum],
    pub yielded: &'a [Datum],
}

/// Tells which choices of two programs are likely to be the same choice. It guides the search for
/// a proof, and is not trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChoiceKey {
    pub op: OpKind,
    pub about: Term,
    /// Whether it is made anew for each element of a value, of which it stands for one.
    pub is_for_each_element: bool,
}

/// A value that a meaning asked for and that its operands do not decide.
#[derive(Clone, Copy)]
pub(crate) enum Unknown {
    Choice(Term, ChoiceKey),
    /// The result, and when it is used.
    Opaque(Term, Term),
}

/// A function of one or two real numbers, as nearly as the host computes it.
pub type RealFn = fn(f64, f64) -> f64;

/// A call of a [`RealFn`], whose operands and result are `f64` terms.
#[derive(Clone, Copy)]
pub(crate) struct RealCall {
    pub function: RealFn,
    pub operands: [Term; 2],
    pub result: Term,
    /// What the result is rounded to afterwards.
    pub format: FloatFormat,
}

/// What one step does besides giving results: conditions, each with its explanation.
#[derive(Default)]
pub(crate) struct Effects {
    pub ub: Vec<(Term, &'static str)>,
    pub poison: Vec<(Term, &'static str)>,
    pub aborts: Vec<(Term, Attribute)>,
    pub excluded: Vec<(Term, &'static str)>,
    pub approximations: Vec<(Term, &'static str)>,
    pub unknowns: Vec<Unknown>,
    pub real_calls: Vec<RealCall>,
    /// In the order in which they happen.
    pub commands: Vec<Recorded>,
    /// The bits of the values that were computed inside the step.
    pub values: Vec<(Value, Term)>,
    /// The condition, if any, under which the meaning is now describing effects.
    pub guard: Option<Term>,
    pub is_atomic: bool,
    /// Whether a rule is running, which may not write.
    pub is_in_rule: bool,
    /// This field and the next are kept from step to step.
    pub consulted: OpenPoints,
    /// See [`Step::wants_one_result`].
    pub wants_one_result: bool,
}

impl Effects {
    pub fn clear(&mut self) {
        self.ub.clear();
        self.poison.clear();
        self.aborts.clear();
        self.excluded.clear();
        self.approximations.clear();
        self.unknowns.clear();
        self.real_calls.clear();
        self.commands.clear();
        self.values.clear();
    }
}

impl Deref for Step<'_> {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        self.terms
    }
}

impl DerefMut for Step<'_> {
    fn deref_mut(&mut self) -> &mut Terms {
        self.terms
    }
}

impl<'a> Step<'a> {
    /// A step whose requests are recorded as commands.
    pub(crate) fn new(
        program: &'a Program<'a>,
        op: Op,
        operands: &'a [Datum],
        assumptions: Assumptions,
        terms: &'a mut Terms,
        effects: &'a mut Effects,
    ) -> Step<'a> {
        Step {
            program,
            op,
            operands,
            resumed: None,
            assumptions,
            terms,
            effects,
            symbolic: None,
            values: None,
            iteration: &[],
            is_element: false,
        }
    }

    /// A step for an op that runs as part of this one.
    pub(crate) fn for_op<'s>(&'s mut self, op: Op, operands: &'s [Datum]) -> Step<'s> {
        Step {
            symbolic: self.symbolic.as_mut().map(Symbolic::reborrow),
            values: self.values,
            iteration: self.iteration,
            ..Step::new(
                self.program,
                op,
                operands,
                self.assumptions,
                self.terms,
                self.effects,
            )
        }
    }

    /// Runs `work` as a rule, and gives its effects instead of adding them to those of the step.
    pub(crate) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (Effects, T) {
        let Effects {
            consulted,
            wants_one_result,
            ..
        } = *self.effects;
        let inner = Effects {
            consulted,
            wants_one_result,
            is_in_rule: true,
            ..Effects::default()
        };
        let outer = std::mem::replace(self.effects, inner);
        let outcome = work(self);
        let inner = std::mem::replace(self.effects, outer);
        self.effects.consulted = inner.consulted;
        (inner, outcome)
    }

    /// Runs `work`, whose UB, loads and stores happen only where `condition` holds.
    pub fn guarded_by<T>(&mut self, condition: Term, work: impl FnOnce(&mut Self) -> T) -> T {
        let condition = self.folded(condition);
        let guard = self.guarded(condition);
        let outer = self.effects.guard.replace(guard);
        let outcome = work(self);
        self.effects.guard = outer;
        outcome
    }

    /// When `condition` holds in the part of the meaning that is running.
    pub(crate) fn guarded(&mut self, condition: Term) -> Term {
        match self.effects.guard {
            Some(Term::FALSE) => Term::FALSE,
            Some(guard) if condition != Term::FALSE => self.terms.all([guard, condition]),
            _ => condition,
        }
    }

    pub(crate) fn record(&mut self, command: Command) {
        let (ub_checked, when) = (self.effects.ub.len(), self.guarded(Term::TRUE));
        self.effects.commands.push(Recorded {
            ub_checked,
            when,
            command,
        });
    }

    pub(crate) fn new_lane(&mut self, width: u32) -> Lane {
        Lane {
            bits: self.variable(width),
            poison: self.variable(1),
        }
    }

    /// New unknowns of the widths of `lanes`.
    pub(crate) fn lanes_like(&mut self, lanes: &[Lane]) -> Lanes {
        lanes
            .iter()
            .map(|lane| self.new_lane(self.width(lane.bits)))
            .collect()
    }

    pub fn program(&self) -> &'a Program<'a> {
        self.program
    }

    pub fn module(&self) -> &'a Module {
        self.program.module()
    }

    pub fn context(&self) -> &'a Context {
        self.module().context()
    }

    pub fn op(&self) -> Op {
        self.op
    }

    pub fn operands(&self) -> &'a [Datum] {
        self.operands
    }

    pub fn operand(&self, index: usize) -> &'a Datum {
        &self.operands[index]
    }

    /// Set when the op is not being entered, but one of its regions has ended.
    pub fn resumed(&self) -> Option<Resumed<'a>> {
        self.resumed
    }

    /// The value of one of the op's properties, or else its default.
    pub fn property(&self, property: &PropertyDef) -> Option<Attribute> {
        self.module().property(self.op, property)
    }

    /// The value of an enum or set of flags; 0 if it is absent.
    pub fn flags(&self, property: &PropertyDef) -> u64 {
        self.module().flags(self.op, property)
    }

    /// See [`Assumptions::is_under_test`].
    pub fn is_under_test(&self) -> bool {
        self.assumptions.is_under_test
    }

    pub fn index_width(&self) -> u32 {
        self.assumptions.index_width
    }

    pub fn layout(&self, ty: Type) -> Result<Layout, Unsupported> {
        self.program.layout(ty, self.assumptions)
    }

    pub fn operand_type(&self, index: usize) -> Type {
        self.module()
            .value_type(self.module().operand(self.op, index))
    }

    pub fn result_type(&self, index: usize) -> Type {
        self.module()
            .value_type(self.module().result(self.op, index))
    }

    pub fn operand_layout(&self, index: usize) -> Result<Layout, Unsupported> {
        self.own_layout(self.operand_type(index))
    }

    pub fn result_layout(&self, index: usize) -> Result<Layout, Unsupported> {
        self.own_layout(self.result_type(index))
    }

    fn own_layout(&self, ty: Type) -> Result<Layout, Unsupported> {
        let layout = self.layout(ty)?;
        let extent = if self.is_element {
            Extent::Scalar
        } else {
            layout.extent
        };
        Ok(Layout { extent, ..layout })
    }

    /// The format of an operand's elements.
    pub fn operand_format(&self, index: usize) -> Result<FloatFormat, Unsupported> {
        float_format(self.operand_layout(index)?)
    }

    /// The format of a result's elements.
    pub fn result_format(&self, index: usize) -> Result<FloatFormat, Unsupported> {
        float_format(self.result_layout(index)?)
    }

    /// The op that a symbol reference means here.
    pub fn resolve(&self, reference: Attribute) -> Option<Op> {
        self.program.resolve(self.op, reference)
    }

    /// The flow of a call op: its callee runs on its operands.
    pub fn call(&self) -> Result<Flow, Unsupported> {
        let callee = self
            .program
            .callee(self.op)
            .ok_or_else(|| Unsupported::new("a call to no known function"))?;
        Ok(Flow::Call(callee, self.operands.into()))
    }

    /// Whether to follow the alternative on an open point. Ask only where the answer may matter:
    /// a refuted function is checked again for each point asked about.
    pub fn takes_alternative(&mut self, point: OpenPoint) -> bool {
        self.effects.consulted.insert(point);
        self.assumptions.alternatives.contains(point)
    }

    /// Makes `lane` poison where `condition` holds. Traces show `reason`.
    pub fn poison_if(&mut self, lane: &mut Lane, condition: Term, reason: &'static str) {
        lane.poison = self.terms.any([lane.poison, condition]);
        let condition = self.guarded(condition);
        note(&mut self.effects.poison, condition, reason);
    }

    /// The op has undefined behaviour where `condition` holds.
    pub fn ub_if(&mut self, condition: Term, reason: &'static str) {
        let condition = self.guarded(condition);
        note(&mut self.effects.ub, condition, reason);
    }

    /// The program stops with `message`, a string attribute, where `condition` holds.
    pub fn abort_if(&mut self, condition: Term, message: Attribute) {
        let condition = self.guarded(condition);
        self.effects.aborts.push((condition, message));
    }

    /// For an [input](crate::Meaning::input): no execution gives it a value for which `condition`
    /// holds.
    pub fn exclude_if(&mut self, condition: Term, reason: &'static str) {
        note(&mut self.effects.excluded, condition, reason);
    }

    /// A counterexample in which `condition` holds accuses nobody, because the model may be
    /// stricter than the op. `reason` follows the op's name: "has no exact meaning".
    pub fn approximate_if(&mut self, condition: Term, reason: &'static str) {
        let condition = self.guarded(condition);
        note(&mut self.effects.approximations, condition, reason);
    }

    /// A value that each execution is free to choose. Keep it narrow, and let 0 be the usual
    /// behaviour. `about` is a term that the same op has in common on both sides of a rewrite.
    pub fn choose(&mut self, width: u32, about: Term) -> Term {
        let key = ChoiceKey {
            op: self.program.original_kind(self.op),
            about,
            is_for_each_element: self
                .symbolic
                .as_ref()
                .is_some_and(|symbolic| symbolic.heap.element_depth > 0),
        };
        if let Some(followed) = self
            .symbolic
            .as_mut()
            .and_then(|symbolic| symbolic.followed_choice(key, width))
        {
            return followed;
        }
        let choice = self.terms.variable(width);
        if let Some(symbolic) = &mut self.symbolic {
            symbolic.offer_choice(key, width, choice);
        }
        self.effects.unknowns.push(Unknown::Choice(choice, key));
        choice
    }

    /// Promises that where `result` is a NaN, a choice which nothing else reads decides its bits,
    /// and can give exactly these: either sign, with the canonical payload or that of a NaN among
    /// `sources`, quieted or not. Proofs trust this, so as not to search for the choice.
    pub fn promise_any_nan(&mut self, result: Term, sources: &[Term]) {
        if let Some(Symbolic { environment, .. }) = &mut self.symbolic {
            environment.nan_sources.insert(result, sources.into());
        }
    }

    /// Whether the op is being run or tested, not proved or replayed. An op that has no exact
    /// meaning then gives its likeliest result, in place of an [opaque](Step::opaque) one.
    pub fn wants_one_result(&self) -> bool {
        self.effects.wants_one_result
    }

    /// `function` of one or two floats, computed in `f64` and rounded to `format`. Only for a step
    /// that [wants one result](Step::wants_one_result).
    pub fn estimate(
        &mut self,
        function: RealFn,
        operands: &[(Term, FloatFormat)],
        format: FloatFormat,
    ) -> Term {
        assert!(self.wants_one_result(), "a proof cannot use an estimate");
        let convert = |terms: &mut Terms, value, from, to| {
            terms.float(
                FloatPrim::Convert(to, Rounding::NearestEven),
                from,
                &[value],
            )
        };
        let operands = [operands[0], operands[operands.len() - 1]]
            .map(|(value, from)| convert(self.terms, value, from, FloatFormat::F64));
        let result = self.terms.variable(FloatFormat::F64.width());
        self.effects.real_calls.push(RealCall {
            function,
            operands,
            result,
            format,
        });
        convert(self.terms, result, FloatFormat::F64, format)
    }

    /// An unknown pure function of `arguments`, which is the same function for all ops of this
    /// name, attributes and types. An op with several tells them apart by `function`.
    ///
    /// `used` says when the result matters. Then no counterexample is believed, for `reason`, and
    /// the interpreter cannot go on.
    pub fn opaque(
        &mut self,
        function: u32,
        arguments: &[Term],
        width: u32,
        used: Term,
        reason: &'static str,
    ) -> Term {
        let (module, op, original) = (self.module(), self.op, self.program.original_kind(self.op));
        let function = |environment: &mut Environment| {
            let signature = Signature::of_elements(module, op, original);
            OpaqueFunction::OfOp(environment.kind_of(signature), function)
        };
        self.apply_opaque(&function, arguments, width, used, reason)
    }

    /// `exact`, a primitive applied to `arguments`, but for where `unspecified` holds. There it is as
    /// [`Step::opaque`], with one function for that primitive in all ops.
    pub fn unspecified_if(
        &mut self,
        unspecified: Term,
        exact: Term,
        prim: Prim,
        arguments: &[Term],
        reason: &'static str,
    ) -> Term {
        let function = |_: &mut Environment| OpaqueFunction::OfPrimitive(prim);
        let unknown =
            self.apply_opaque(&function, arguments, self.width(exact), unspecified, reason);
        self.ite(unspecified, unknown, exact)
    }

    fn apply_opaque(
        &mut self,
        function: &dyn Fn(&mut Environment) -> OpaqueFunction,
        arguments: &[Term],
        width: u32,
        used: Term,
        reason: &'static str,
    ) -> Term {
        let result = match &mut self.symbolic {
            Some(Symbolic { environment, .. }) => {
                let empty = self.terms.int(0, 0);
                let argument = arguments
                    .iter()
                    .fold(empty, |high, &low| self.terms.concat(high, low));
                let function = function(environment);
                environment.apply(self.terms, function, (argument, 0), width)
            }
            None => self.terms.variable(width),
        };
        let used = self.guarded(used);
        self.effects.unknowns.push(Unknown::Opaque(result, used));
        note(&mut self.effects.approximations, used, reason);
        result
    }
}

fn note(notes: &mut Vec<(Term, &'static str)>, condition: Term, reason: &'static str) {
    if condition != Term::FALSE {
        notes.push((condition, reason));
    }
}

fn float_format(layout: Layout) -> Result<FloatFormat, Unsupported> {
    match layout.element {
        Element::Float(format) | Element::Complex(format) => Ok(format),
        Element::Integer(_) | Element::Opaque => {
            Err(Unsupported::new("a float type with no model"))
        }
    }
}
