//! Goes through every way to make a series of choices, where each may depend on the earlier ones.

/// An odometer. Call [`Choices::advance`] before each run of the code that chooses.
#[derive(Clone, Default)]
pub(crate) struct Choices {
    /// What was chosen, and from how many.
    made: Vec<(usize, usize)>,
    next: usize,
    is_started: bool,
}

impl Choices {
    /// Moves on to the next way of choosing, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((chosen, count)) = self.made.pop() {
            if chosen + 1 < count {
                self.made.push((chosen + 1, count));
                return true;
            }
        }
        !std::mem::replace(&mut self.is_started, true)
    }

    /// A copy that makes the same choices again.
    pub fn replay(&self) -> Choices {
        Choices {
            next: 0,
            ..self.clone()
        }
    }

    /// A number below `count`.
    pub fn position(&mut self, count: usize) -> Option<usize> {
        if self.next == self.made.len() {
            self.made.push((0, count));
        }
        self.next += 1;
        Some(self.made[self.next - 1].0).filter(|&chosen| chosen < count)
    }

    pub fn pick<'a, T>(&mut self, among: &'a [T]) -> Option<&'a T> {
        self.position(among.len()).map(|position| &among[position])
    }
}
