//! A list that a `const fn` can add to.

use std::ops::Deref;

const INLINE_CAPACITY: usize = 4;

/// A list in a definition. It reads as a slice.
#[derive(Clone, Copy)]
pub struct DefList<T: 'static>(Storage<T>);

#[derive(Clone, Copy)]
enum Storage<T: 'static> {
    Borrowed(&'static [T]),
    Inline([T; INLINE_CAPACITY], usize),
}

impl<T: Copy> DefList<T> {
    pub(super) const fn of(items: &'static [T]) -> Self {
        Self(Storage::Borrowed(items))
    }

    pub(super) const fn with(self, item: T) -> Self {
        Self(match self.0 {
            Storage::Borrowed([]) => Storage::Inline([item; INLINE_CAPACITY], 1),
            Storage::Inline(mut items, len) if len < INLINE_CAPACITY => {
                items[len] = item;
                Storage::Inline(items, len + 1)
            }
            _ => panic!("give more than four items as one slice"),
        })
    }
}

impl<T> Deref for DefList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Borrowed(items) => items,
            Storage::Inline(items, len) => &items[..*len],
        }
    }
}
