//! Works out which of a pattern's types are the same.

use foldcheck_ir::{Context, Type, TypeConstraint, TypeRelation};

use super::{TypeId, Typing};

/// The types of one pattern, in classes that are merged as the ops demand.
#[derive(Default)]
pub(super) struct Unifier {
    /// A class is named by the member that is its own parent.
    parents: Vec<usize>,
    fixed: Vec<Option<Type>>,
    constraints: Vec<(TypeId, TypeConstraint)>,
    /// A type that follows from a second one, which is not known yet to be shaped or not.
    derived: Vec<(TypeId, TypeRelation, TypeId)>,
    has_conflict: bool,
}

impl Unifier {
    /// A new class, of one type or of any.
    pub fn add(&mut self, fixed: Option<Type>) -> TypeId {
        self.parents.push(self.fixed.len());
        self.fixed.push(fixed);
        TypeId(self.fixed.len() - 1)
    }

    fn class(&self, TypeId(mut member): TypeId) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    pub fn unify(&mut self, first: TypeId, second: TypeId) {
        let (first, second) = (self.class(first), self.class(second));
        let (kept, merged) = (first.min(second), first.max(second));
        self.has_conflict |=
            matches!((self.fixed[kept], self.fixed[merged]), (Some(a), Some(b)) if a != b);
        self.parents[merged] = kept;
        self.fixed[kept] = self.fixed[kept].or(self.fixed[merged]);
    }

    pub fn fix(&mut self, id: TypeId, ty: Type) {
        let fixed = self.add(Some(ty));
        self.unify(id, fixed);
    }

    pub fn constrain(&mut self, id: TypeId, constraint: TypeConstraint) {
        self.constraints.push((id, constraint));
    }

    pub fn relate(&mut self, id: TypeId, relation: TypeRelation, source: TypeId) {
        match relation {
            TypeRelation::SameAs(_) | TypeRelation::OfProperty(_) => self.unify(id, source),
            TypeRelation::BoolOfShape(_) | TypeRelation::ElementOf(_) => {
                self.derived.push((id, relation, source))
            }
        }
    }

    /// What each type is, and the constraints on each variable. Variables stand for scalars only.
    pub fn finish(
        mut self,
        context: &Context,
    ) -> Result<(Vec<Typing>, Vec<Vec<TypeConstraint>>), String> {
        for (id, relation, source) in std::mem::take(&mut self.derived) {
            match (self.fixed[self.class(source)], relation) {
                (Some(ty), _) => self.fix(id, relation.apply(context, ty)),
                (None, TypeRelation::BoolOfShape(_)) => self.fix(id, Type::I1),
                (None, _) => self.unify(id, source),
            }
        }
        let constraints = std::mem::take(&mut self.constraints);
        for &(id, constraint) in &constraints {
            let class = self.class(id);
            let only = matches!(constraint, TypeConstraint::BoolLike).then_some(Type::I1);
            self.fixed[class] = self.fixed[class].or(only).or(constraint.only_type(context));
        }
        if self.has_conflict {
            return Err("the pattern matches no valid op, since its types disagree".into());
        }

        let (mut typings, mut variables) = (Vec::<Typing>::new(), Vec::new());
        for member in 0..self.parents.len() {
            let class = self.class(TypeId(member));
            typings.push(match self.fixed[class] {
                Some(ty) => Typing::Fixed(ty),
                None if class < member => typings[class],
                None => {
                    variables.push(Vec::new());
                    Typing::Variable(variables.len() - 1)
                }
            });
        }
        for (id, constraint) in constraints {
            if let Typing::Variable(position) = typings[id.0] {
                variables[position].push(constraint);
            }
        }
        Ok((typings, variables))
    }
}
