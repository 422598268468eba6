//! Enums and sets of flags, as attributes.

use std::hash::{Hash, Hasher};

use crate::Type;
use crate::limits::MAX_ENUMERATED_FLAGS;

/// How an enum is written as an attribute.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EnumStorage {
    /// A plain integer of this type, as in `predicate = 2 : i64`.
    Integer(Type),
    /// `#arith.overflow<nsw>`.
    Bracketed,
    /// `#index<cmp_predicate eq>`.
    Spaced,
}

/// An enum, or a set of flags. Two definitions with the same name are the same.
#[derive(Debug)]
pub struct EnumDef {
    /// The dialect and the mnemonic, as in `arith.overflow`.
    pub name: &'static str,
    /// Each keyword and its value. Flags also list their groups, and the keyword for no flag.
    pub cases: &'static [(&'static str, u64)],
    /// What is printed between flags. An enum of single cases has none.
    pub separator: Option<&'static str>,
    pub storage: EnumStorage,
}

impl EnumDef {
    /// An enum whose value is one of `cases`.
    pub const fn cases(
        name: &'static str,
        storage: EnumStorage,
        cases: &'static [(&'static str, u64)],
    ) -> Self {
        Self {
            name,
            cases,
            separator: None,
            storage,
        }
    }

    /// A bracketed set of flags, printed with `separator` between them.
    pub const fn flags(
        name: &'static str,
        separator: &'static str,
        cases: &'static [(&'static str, u64)],
    ) -> Self {
        Self {
            name,
            cases,
            separator: Some(separator),
            storage: EnumStorage::Bracketed,
        }
    }

    /// The value of a keyword.
    pub fn value_of(&self, keyword: &str) -> Option<u64> {
        self.cases
            .iter()
            .find(|case| case.0 == keyword)
            .map(|case| case.1)
    }

    /// The keyword whose value is exactly `value`.
    pub fn keyword_of(&self, value: u64) -> Option<&'static str> {
        self.cases
            .iter()
            .find(|case| case.1 == value)
            .map(|case| case.0)
    }

    /// Every case, or every set of flags unless there are too many.
    pub fn all_values(&self) -> Option<Vec<u64>> {
        let cases = self.cases.iter().map(|case| case.1);
        if self.separator.is_none() {
            return Some(cases.collect());
        }
        let all = cases.fold(0, |all, flags| all | flags);
        let next_subset = |&set: &u64| (set != all).then(|| set.wrapping_sub(all) & all);
        (all.count_ones() <= MAX_ENUMERATED_FLAGS)
            .then(|| std::iter::successors(Some(0), next_subset).collect())
    }

    /// Whether `value` is a case, or a union of flags.
    pub fn is_valid(&self, value: u64) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().fold(value, |rest, case| rest & !case.1) == 0,
            None => self.keyword_of(value).is_some(),
        }
    }
}

impl PartialEq for EnumDef {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for EnumDef {}

impl Hash for EnumDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
