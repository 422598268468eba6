//! Programs for cargo-fuzz, and for anything else that is built on `arbitrary`.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use arbitrary::{Arbitrary, Unstructured};

use crate::{DialectTest, Generated};

/// Names a dialect by a type, since [`Arbitrary`] takes no arguments.
pub trait Subject {
    /// Usually a `LazyLock` in a `static`.
    fn test() -> &'static DialectTest;
}

/// A valid program that uses the dialect of `S`. Every byte string gives one.
pub struct ArbitraryProgram<S>(Generated, PhantomData<S>);

impl<S: Subject> Arbitrary<'_> for ArbitraryProgram<S> {
    fn arbitrary(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Self> {
        Ok(ArbitraryProgram(S::test().program(bytes), PhantomData))
    }
}

impl<S> Deref for ArbitraryProgram<S> {
    type Target = Generated;

    fn deref(&self) -> &Generated {
        &self.0
    }
}

impl<S> DerefMut for ArbitraryProgram<S> {
    fn deref_mut(&mut self) -> &mut Generated {
        &mut self.0
    }
}

impl<S> fmt::Debug for ArbitraryProgram<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A whole cargo-fuzz target, which runs [`DialectTest::fuzz`] on the given test. The crate that
/// has it must depend on `libfuzzer-sys`.
#[macro_export]
macro_rules! fuzz_dialect {
    ($test:expr) => {
        static TEST: ::std::sync::LazyLock<$crate::DialectTest> =
            ::std::sync::LazyLock::new(|| $test);
        ::libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TEST.fuzz(bytes));
    };
}
