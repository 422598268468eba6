//! Bit-vector primitives on diagrams. A word is its bits, least significant first.

use foldcheck_semantics::term::{Node, Prim};

use super::graph::{Bit, Graph};

pub type Word = Vec<Bit>;

fn inverted(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn extended(word: &[Bit], width: usize, fill: Bit) -> Word {
    word.iter()
        .copied()
        .chain(std::iter::repeat(fill))
        .take(width)
        .collect()
}

fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

impl Graph {
    /// The value of a node that `lower` left, given those of its arguments.
    pub fn word(&mut self, node: Node, args: &[&[Bit]]) -> Option<Word> {
        let width = node.width as usize;
        let (first, last) = (args[0], args[args.len() - 1]);
        match node.prim {
            Prim::Not => Some(inverted(first)),
            Prim::Neg => self.negate_if(Bit::TRUE, first),
            Prim::And => self.zip(first, last, Graph::and),
            Prim::Or => self.zip(first, last, Graph::or),
            Prim::Xor => self.zip(first, last, Graph::xor),
            Prim::Add => self.add(first, last, Bit::FALSE),
            Prim::Sub => self.add(first, &inverted(last), Bit::TRUE),
            Prim::Mul => self.multiply(first, last),
            Prim::UDiv => Some(self.divide(first, last)?.0),
            Prim::URem => Some(self.divide(first, last)?.1),
            Prim::SDiv | Prim::SRem => self.divide_signed(node.prim, first, last),
            Prim::Shl | Prim::LShr | Prim::AShr => self.shift(node.prim, first, last),
            Prim::Eq => {
                let differences = self.zip(first, last, Graph::xor)?;
                Some(vec![
                    differences
                        .into_iter()
                        .try_fold(Bit::TRUE, |same, bit| self.and(same, !bit))?,
                ])
            }
            Prim::Ult | Prim::Slt => Some(vec![self.less(first, last, node.prim == Prim::Slt)?]),
            Prim::Ite => self.choose(first[0], args[1], last),
            Prim::ZExt => Some(extended(first, width, Bit::FALSE)),
            Prim::SExt => Some(extended(first, width, sign(first))),
            Prim::Extract { low } => Some(first[low as usize..][..width].to_vec()),
            Prim::Concat => Some([last, first].concat()),
            prim => unreachable!("{prim:?} was lowered"),
        }
    }

    fn zip(
        &mut self,
        lhs: &[Bit],
        rhs: &[Bit],
        op: fn(&mut Graph, Bit, Bit) -> Option<Bit>,
    ) -> Option<Word> {
        lhs.iter()
            .zip(rhs)
            .map(|(&lhs, &rhs)| op(self, lhs, rhs))
            .collect()
    }

    fn choose(&mut self, test: Bit, then: &[Bit], otherwise: &[Bit]) -> Option<Word> {
        then.iter()
            .zip(otherwise)
            .map(|(&then, &otherwise)| self.ite(test, then, otherwise))
            .collect()
    }

    fn add(&mut self, lhs: &[Bit], rhs: &[Bit], mut carry: Bit) -> Option<Word> {
        let full_adder = |(&lhs, &rhs)| {
            let differ = self.xor(lhs, rhs)?;
            let sum = self.xor(differ, carry)?;
            carry = self.ite(differ, carry, lhs)?;
            Some(sum)
        };
        lhs.iter().zip(rhs).map(full_adder).collect()
    }

    fn negate_if(&mut self, negate: Bit, word: &[Bit]) -> Option<Word> {
        let mut seen_one = Bit::FALSE;
        let negated_bit = |&bit| {
            let flips = self.and(negate, seen_one)?;
            seen_one = self.or(seen_one, bit)?;
            self.xor(bit, flips)
        };
        word.iter().map(negated_bit).collect()
    }

    fn less(&mut self, lhs: &[Bit], rhs: &[Bit], signed: bool) -> Option<Bit> {
        (0..lhs.len()).try_fold(Bit::FALSE, |less, index| {
            let differ = self.xor(lhs[index], rhs[index])?;
            self.ite(
                differ,
                if signed && index + 1 == lhs.len() {
                    lhs[index]
                } else {
                    rhs[index]
                },
                less,
            )
        })
    }

    /// A run of ones in `rhs` costs a subtraction and an addition, so small negative factors are cheap.
    fn multiply(&mut self, lhs: &[Bit], rhs: &[Bit]) -> Option<Word> {
        let mut product = vec![Bit::FALSE; lhs.len()];
        let mut carried = false;
        for (shift, &bit) in rhs.iter().enumerate() {
            if bit == Bit::constant(carried) {
                continue;
            }
            let is_constant = |bit: &Bit| *bit == Bit::FALSE || *bit == Bit::TRUE;
            carried =
                rhs[shift..].iter().all(is_constant) && rhs.get(shift + 1) == Some(&Bit::TRUE);
            let gate = if is_constant(&bit) { Bit::TRUE } else { bit };
            let row: Option<Word> = lhs[..lhs.len() - shift]
                .iter()
                .map(|&lhs| self.and(lhs, gate))
                .collect();
            let row = if carried { inverted(&row?) } else { row? };
            let sum = self.add(&product[shift..], &row, Bit::constant(carried))?;
            product[shift..].copy_from_slice(&sum);
        }
        Some(product)
    }

    /// Long division, which also gives the right results for a zero divisor.
    fn divide(&mut self, dividend: &[Bit], divisor: &[Bit]) -> Option<(Word, Word)> {
        let width = dividend.len();
        // The remainder stays below a divisor that is not zero, so it needs no more bits.
        let significant = if divisor.contains(&Bit::TRUE) {
            divisor.iter().rposition(|&bit| bit != Bit::FALSE)? + 1
        } else {
            width
        };
        let divisor = extended(&divisor[..significant], significant + 1, Bit::FALSE);
        let (mut quotient, mut remainder) =
            (vec![Bit::FALSE; width], vec![Bit::FALSE; significant]);
        for index in (0..width).rev() {
            remainder.insert(0, dividend[index]);
            quotient[index] = !self.less(&remainder, &divisor, false)?;
            remainder.pop();
            let reduced = self.add(&remainder, &inverted(&divisor), Bit::TRUE)?;
            remainder = self.choose(quotient[index], &reduced, &remainder)?;
        }
        Some((quotient, extended(&remainder, width, Bit::FALSE)))
    }

    fn divide_signed(&mut self, prim: Prim, dividend: &[Bit], divisor: &[Bit]) -> Option<Word> {
        let sizes = (
            self.negate_if(sign(dividend), dividend)?,
            self.negate_if(sign(divisor), divisor)?,
        );
        let (quotient, remainder) = self.divide(&sizes.0, &sizes.1)?;
        if prim == Prim::SRem {
            return self.negate_if(sign(dividend), &remainder);
        }
        let signs_differ = self.xor(sign(dividend), sign(divisor))?;
        self.negate_if(signs_differ, &quotient)
    }

    fn shift(&mut self, prim: Prim, value: &[Bit], amount: &[Bit]) -> Option<Word> {
        let width = value.len();
        let fill = if prim == Prim::AShr {
            sign(value)
        } else {
            Bit::FALSE
        };
        let mut result = value.to_vec();
        let mut too_far = Bit::FALSE;
        for (index, &bit) in amount
            .iter()
            .enumerate()
            .filter(|&(_, &bit)| bit != Bit::FALSE)
        {
            let Some(by) = 1usize.checked_shl(index as u32).filter(|&by| by < width) else {
                too_far = self.or(too_far, bit)?;
                continue;
            };
            let shifted = match prim {
                Prim::Shl => [&vec![fill; by], &result[..width - by]].concat(),
                _ => extended(&result[by..], width, fill),
            };
            result = self.choose(bit, &shifted, &result)?;
        }
        self.choose(too_far, &vec![fill; width], &result)
    }
}
