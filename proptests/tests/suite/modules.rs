//! One change anywhere in a generated module must not pass, unless nothing can observe it.
//!
//! Modules are written from a model, which says by itself what is reachable. Whether a change to a
//! function can be seen is decided by running every exposed function on every input.

use foldcheck_check::{Options, Report, check_pairs, pair_by_name};
use foldcheck_ir::parse_and_verify;
use foldcheck_numbers::Bits;
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::{Assumptions, Interpreter, Outcome, Program, Semantics};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Function,
    OtherFunction,
    Declaration,
    Global,
    /// A global whose value is in a resource.
    Blob,
    /// A symbol with a region.
    Initialiser,
    TopLevelOp,
    /// An op with a region and no name.
    Holder,
}

const KINDS: [Kind; 11] = {
    use Kind::*;
    [
        Function,
        Function,
        Function,
        Function,
        OtherFunction,
        Declaration,
        Global,
        Blob,
        Initialiser,
        TopLevelOp,
        Holder,
    ]
};

/// The text around the items of each scope, and the path to it from the top level if it has one.
const SCOPES: [(&str, &str, Option<&str>); 4] = [
    ("", "", Some("")),
    ("module @m {", "}", Some("@m::")),
    ("module {", "}", None),
    (
        r#""toy.unit"() ({ func.func @keep() { return }"#,
        r#"}) {sym_name = "u"} : () -> ()"#,
        Some("@u::"),
    ),
];

/// The ways in which an attribute can name `@`.
const MENTIONS: [&str; 5] = [
    "@",
    "[1, {inner = @}]",
    "#toy.link<1, @>",
    "!toy.pointer<@>",
    "tensor<2xi8, #toy.map<@>>",
];

const OPERATORS: [&str; 4] = ["addi", "andi", "ori", "muli"];

#[derive(Clone, Debug)]
struct Item {
    kind: Kind,
    scope: usize,
    is_private: bool,
    is_present: bool,
    has_attribute: bool,
    operator: &'static str,
    value: u8,
    /// A later function, and the constant that it is given if it is not given the argument.
    call: Option<(usize, Option<u8>)>,
    mentions: Vec<(usize, &'static str)>,
}

impl Item {
    fn is_symbol(&self) -> bool {
        !matches!(self.kind, Kind::TopLevelOp | Kind::Holder)
    }
}

#[derive(Clone)]
struct Model(Vec<Item>);

impl Model {
    fn new(random: &mut fastrand::Rng) -> Model {
        let scopes = [0, random.usize(..SCOPES.len())];
        let item = |_| {
            let kind = KINDS[random.usize(..KINDS.len())];
            Item {
                kind,
                scope: scopes[random.usize(..2)],
                is_private: kind == Kind::Declaration || random.u8(..3) > 0,
                is_present: true,
                has_attribute: false,
                operator: OPERATORS[random.usize(..OPERATORS.len())],
                value: random.u8(..8),
                call: None,
                mentions: Vec::new(),
            }
        };
        let mut items: Vec<Item> = (0..8).map(item).collect();
        for _ in 0..20 {
            let (from, to) = (random.usize(..items.len()), random.usize(..items.len()));
            let (user, target) = (&items[from], &items[to]);
            let is_near = user.scope == target.scope;
            let is_visible = is_near || user.scope == 0 && SCOPES[target.scope].2.is_some();
            if is_near && from < to && [user.kind, target.kind] == [Kind::Function; 2] {
                items[from].call = Some((to, random.bool().then(|| random.u8(..8))));
            } else if is_visible && target.is_symbol() && random.bool() {
                items[from]
                    .mentions
                    .push((to, MENTIONS[random.usize(..MENTIONS.len())]));
            }
        }
        Model(items)
    }

    /// Which items a public symbol or a top-level op leads to.
    fn live(&self) -> Vec<bool> {
        let mut live: Vec<bool> = self
            .0
            .iter()
            .map(|item| !item.is_private || !item.is_symbol())
            .collect();
        for _ in &self.0 {
            for (index, item) in self.0.iter().enumerate() {
                let mentioned = item.mentions.iter().map(|&(target, _)| target);
                for target in mentioned.chain(item.call.map(|(callee, _)| callee)) {
                    live[target] |= live[index];
                }
            }
        }
        live
    }

    /// Whether code that the model knows nothing of can get hold of an item.
    fn is_exposed(&self, index: usize) -> bool {
        let mut users = self.0.iter().zip(self.live());
        !self.0[index].is_private
            || users.any(|(user, is_live)| {
                is_live && user.mentions.iter().any(|&(target, _)| target == index)
            })
    }

    /// Ops that compute `%r` from `%x`.
    fn arithmetic(&self, item: &Item) -> String {
        let input = match item.call {
            None => "%y = arith.ori %x, %x : i3".to_owned(),
            Some((callee, None)) => format!("%y = func.call @s{callee}(%x) : (i3) -> i3"),
            Some((callee, Some(value))) => format!(
                "%a = arith.constant {value} : i3 %y = func.call @s{callee}(%a) : (i3) -> i3"
            ),
        };
        format!(
            "{input} %k = arith.constant {} : i3 %r = arith.{} %y, %k : i3",
            item.value, item.operator
        )
    }

    fn item_text(&self, index: usize) -> String {
        let item = &self.0[index];
        let mention = |(number, &(target, form)): (usize, &(usize, &str))| {
            let scope = self.0[target].scope;
            let path = SCOPES[scope]
                .2
                .filter(|_| scope != item.scope)
                .unwrap_or_default();
            format!(
                "toy.m{number} = {}",
                form.replace('@', &format!("{path}@s{target}"))
            )
        };
        let mentions: Vec<String> = item.mentions.iter().enumerate().map(mention).collect();
        let mentions = [&["toy.item".to_owned()], &mentions[..]]
            .concat()
            .join(", ");
        let (value, extra) = (
            item.value,
            if item.has_attribute {
                ", toy.extra"
            } else {
                ""
            },
        );
        let visibility = if item.is_private { "private" } else { "public" };
        let symbol = format!(r#"sym_name = "s{index}", sym_visibility = "{visibility}"{extra}"#);
        let mut code = self.arithmetic(item);
        if !item.mentions.is_empty() {
            code += &format!(r#" "toy.use"() {{{mentions}}} : () -> ()"#);
        }
        let region = format!(r#"({{ ^entry(%x: i3): {code} "toy.return"(%r) : (i3) -> () }})"#);
        match item.kind {
            Kind::Function => format!(
                "func.func {visibility} @s{index}(%x: i3) -> i3 attributes {{toy.item{extra}}} {{ {code} return %r : i3 }}"
            ),
            Kind::OtherFunction => format!(
                r#""toy.func"() {region} {{{symbol}, function_type = (i3) -> i3}} : () -> ()"#
            ),
            Kind::Declaration => format!(
                "func.func private @s{index}() attributes {{toy.value = {value}, {mentions}{extra}}}"
            ),
            Kind::Global => {
                format!(r#""toy.global"() <{{{symbol}, value = {value}, {mentions}}}> : () -> ()"#)
            }
            Kind::Blob => format!(
                r#""toy.global"() {{{symbol}, value = #toy.data<blob{index}>, {mentions}}} : () -> ()"#
            ),
            Kind::Initialiser => format!(r#""toy.global"() {region} {{{symbol}}} : () -> ()"#),
            Kind::TopLevelOp => format!(
                r#""toy.op"() {{id = {index}, value = {value}, {mentions}{extra}}} : () -> ()"#
            ),
            Kind::Holder => {
                format!(r#""toy.holder"() {region} {{id = {index}{extra}}} : () -> ()"#)
            }
        }
    }

    fn text(&self) -> String {
        let present = || {
            self.0
                .iter()
                .enumerate()
                .filter(|(_, item)| item.is_present)
        };
        let mut text = String::new();
        for (scope, (open, close, _)) in SCOPES.iter().enumerate() {
            let items = present().filter(|(_, item)| item.scope == scope);
            let items: String = items
                .map(|(index, _)| self.item_text(index) + "\n")
                .collect();
            text += &format!("{open}\n{items}{close}\n");
        }
        let blobs = present().filter(|(_, item)| item.kind == Kind::Blob);
        let blobs: Vec<String> = blobs
            .map(|(index, item)| format!(r#"blob{index}: "0x010000000{}""#, item.value))
            .collect();
        format!(
            "{text}{{-# dialect_resources: {{ toy: {{ {} }} }} #-}}\n",
            blobs.join(", ")
        )
    }

    /// What the code of each item gives on each input, with the unknown ops left out.
    fn results(&self, semantics: &Semantics) -> Vec<Vec<Outcome>> {
        let function = |(index, item)| {
            format!(
                "func.func @s{index}(%x: i3) -> i3 {{ {} return %r : i3 }}\n",
                self.arithmetic(item)
            )
        };
        let text: String = self.0.iter().enumerate().map(function).collect();
        let module = parse_and_verify(&semantics.context(), "plain", &text).unwrap();
        let program = Program::new(&module, semantics);
        let run = |function, input| {
            let argument = [Some(Bits::from_i64(3, input))].into_iter().collect();
            Interpreter::new(&program, Assumptions::default())
                .run(function, &[argument])
                .unwrap()
                .outcome
        };
        let table = |function| (0..8).map(|input| run(function, input)).collect();
        module.child_ops(module.root()).map(table).collect()
    }
}

/// The reports on two models, unless the second is invalid since a callee is gone.
fn check(semantics: &Semantics, before: &Model, after: &Model) -> Option<Vec<Report>> {
    let context = semantics.context();
    let before = parse_and_verify(&context, "before", &before.text())
        .unwrap_or_else(|error| panic!("{error}\n{}", before.text()));
    let after = parse_and_verify(&context, "after", &after.text()).ok()?;
    let [old, new] = [&before, &after].map(|module| Program::new(module, semantics));
    let pairs = pair_by_name(&before, &after);
    let reports = check_pairs(&old, &new, &pairs, &Options::default(), &|| ());
    Some(reports.into_iter().map(Result::unwrap).collect())
}

fn all_proved(reports: &[Report]) -> bool {
    reports.iter().all(|report| report.verdict.is_proved())
}

#[test]
fn a_planted_change_passes_only_if_nothing_can_observe_it() {
    let (semantics, mut random) = (
        foldcheck_dialects::standard(),
        fastrand::Rng::with_seed(seed()),
    );
    let (rounds, mut caught, mut explained) = (cases(1500), 0, 0);
    for _ in 0..rounds {
        let before = Model::new(&mut random);
        let (mut after, index) = (before.clone(), random.usize(..before.0.len()));
        let item = &mut after.0[index];
        let mut is_observable = before.live()[index];
        match random.u8(..8) {
            0 => item.is_present = false,
            1 => item.has_attribute = true,
            2 if item.is_symbol() && item.kind != Kind::Declaration => {
                item.is_private ^= true;
                is_observable = true;
            }
            3 if !item.mentions.is_empty() => drop(item.mentions.pop()),
            _ => {
                item.value = (item.value + random.u8(1..8)) % 8;
                if !matches!(
                    item.kind,
                    Kind::Declaration | Kind::Global | Kind::Blob | Kind::TopLevelOp
                ) {
                    let [old, new] = [&before, &after].map(|model| model.results(&semantics));
                    let is_seen =
                        |index: usize| before.is_exposed(index) || !before.0[index].is_symbol();
                    is_observable =
                        (0..old.len()).any(|index| is_seen(index) && old[index] != new[index]);
                }
            }
        }
        let Some(reports) = check(&semantics, &before, &after) else {
            continue;
        };
        assert!(
            !(is_observable && all_proved(&reports)),
            "@s{index} changed in\n{}\nto\n{}",
            before.text(),
            after.text()
        );
        caught += u32::from(is_observable);
        explained += u32::from(all_proved(&reports));
    }
    assert!(
        caught > rounds / 2 && explained > rounds / 50,
        "{caught} caught and {explained} explained"
    );
}

#[test]
fn removing_all_that_is_dead_passes() {
    let (semantics, mut random) = (
        foldcheck_dialects::standard(),
        fastrand::Rng::with_seed(seed()),
    );
    let (rounds, mut removed) = (cases(300), 0);
    for _ in 0..rounds {
        let before = Model::new(&mut random);
        let mut after = before.clone();
        for (item, is_live) in after.0.iter_mut().zip(before.live()) {
            item.is_present = is_live;
            removed += u32::from(!is_live);
        }
        let reports = check(&semantics, &before, &after).unwrap();
        assert!(
            all_proved(&reports),
            "{reports:?}\n{}\nto\n{}",
            before.text(),
            after.text()
        );
    }
    assert!(removed > rounds, "only {removed} were removed");
}
