//! Arithmetic on Z3's integers that keeps track of bounds.

use std::str::FromStr;

use foldcheck_numbers::{BigInt, Bits, Signedness};
use z3::Model;
use z3::ast::{Bool, Int};

pub fn numeral(value: &BigInt) -> Int {
    match i64::try_from(value) {
        Ok(small) => Int::from_i64(small),
        Err(_) => Int::from_str(&value.to_string()).expect("digits are a numeral"),
    }
}

/// The value of an integer in a model, if it fits `width` bits as signed or as unsigned.
pub fn value_in(model: &Model, value: &Int, width: u32) -> Option<Bits> {
    // A negative numeral prints as `(- 5)`.
    let text = model
        .eval(value, true)?
        .to_string()
        .replace(['(', ')', ' '], "");
    let signedness = match text.starts_with('-') {
        true => Signedness::Signed,
        false => Signedness::Unsigned,
    };
    Bits::parse(width, &text, signedness).ok()
}

pub fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The least value of a width and a signedness.
pub fn least(width: u32, signed: bool) -> BigInt {
    if signed {
        -power(width - 1)
    } else {
        BigInt::ZERO
    }
}

/// An integer expression, and bounds that it keeps in every model.
#[derive(Clone)]
pub struct Number {
    pub value: Int,
    pub min: BigInt,
    pub max: BigInt,
}

impl Number {
    pub fn constant(value: BigInt) -> Number {
        Number {
            value: numeral(&value),
            min: value.clone(),
            max: value,
        }
    }

    pub fn plus(&self, other: &Number) -> Number {
        Number {
            value: &self.value + &other.value,
            min: &self.min + &other.min,
            max: &self.max + &other.max,
        }
    }

    pub fn minus(&self, other: &Number) -> Number {
        Number {
            value: &self.value - &other.value,
            min: &self.min - &other.max,
            max: &self.max - &other.min,
        }
    }

    pub fn times(&self, other: &Number) -> Number {
        let mut corners = [
            &self.min * &other.min,
            &self.min * &other.max,
            &self.max * &other.min,
            &self.max * &other.max,
        ];
        corners.sort();
        let [min, _, _, max] = corners;
        Number {
            value: &self.value * &other.value,
            min,
            max,
        }
    }

    pub fn choose(condition: &Bool, then: &Number, otherwise: &Number) -> Number {
        let (min, max) = (
            (&then.min).min(&otherwise.min).clone(),
            (&then.max).max(&otherwise.max).clone(),
        );
        Number {
            value: condition.ite(&then.value, &otherwise.value),
            min,
            max,
        }
    }

    pub fn lies_in(&self, min: &BigInt, max: &BigInt) -> Bool {
        self.value.ge(numeral(min)) & self.value.le(numeral(max))
    }

    pub fn fits(&self, width: u32, signed: bool) -> Bool {
        let min = least(width, signed);
        self.lies_in(&min, &(&min + power(width) - 1))
    }

    pub fn magnitude(&self) -> Int {
        if self.min >= BigInt::ZERO {
            self.value.clone()
        } else {
            self.value.ge(0).ite(&self.value, &-&self.value)
        }
    }
}
