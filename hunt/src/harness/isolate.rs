//! Finds which functions a tool fails on, and compiles the rest.

use std::sync::Arc;

use foldcheck_ir::{Context, Source};

use super::{Error, Harness, Piece, Sides, unreadable};
use crate::outline::Outline;
use crate::tool::{Fault, FaultKind, Patience, StartError};

/// Text that every tool with a verifier rejects.
const INVALID_PROGRAM: &str = "func.func @f(%x: i8) -> i16 { return %x : i8 }\n";

/// A parser reports one error a run. Past this many functions the rest is halved as well, so that
/// many errors do not take quadratic time.
const MAX_UNSPLIT_REST: usize = 64;

type Attempt = Result<Box<Sides>, Fault>;

pub fn compile(harness: &Harness<'_>, source: &Arc<Source>) -> Result<Vec<Piece>, Error> {
    let context = harness.semantics.context();
    let fault = match attempt(harness, &context, source, harness.patience)? {
        Ok(sides) => {
            let guests = Default::default();
            return Ok(vec![Piece::Compiled { sides, guests }]);
        }
        Err(fault) => fault,
    };
    let search = Search {
        harness,
        context,
        source,
        outline: Outline::new(source.text()),
    };
    search.start(fault)
}

/// Runs the tool once, and reads both sides.
fn attempt(
    harness: &Harness<'_>,
    context: &Arc<Context>,
    source: &Arc<Source>,
    patience: Patience,
) -> Result<Attempt, StartError> {
    let output = match harness.tool.run(source.text(), patience)? {
        Ok(output) => Source::new("the tool's output", output),
        Err(fault) => return Ok(Err(fault)),
    };
    let (before, after) = rayon::join(
        || harness.read_input(context, source),
        || harness.read_output(context, &output),
    );
    Ok(before?.and_then(|before| match after {
        Ok(after) => Ok(Box::new(Sides { before, after })),
        Err(problem) => Err(Fault {
            output: Some(output.text().to_owned()),
            ..unreadable("output", &problem)
        }),
    }))
}

struct Search<'a> {
    harness: &'a Harness<'a>,
    context: Arc<Context>,
    source: &'a Source,
    outline: Outline<'a>,
}

impl Search<'_> {
    /// `fault` is what the whole file gave.
    fn start(&self, fault: Fault) -> Result<Vec<Piece>, Error> {
        let roots = self.outline.roots();
        let tool = &self.harness.tool;
        let is_error = fault.kind == FaultKind::Error;
        if self.suspects(&roots, &fault).is_empty()
            && (is_error || roots.len() > 1)
            && let Err(general) = tool.run(&self.outline.part(&[]), self.patience_after(&fault))?
        {
            return match general.kind {
                FaultKind::Error if general.errors.is_empty() => {
                    Err(Error::Refused(Box::new(general)))
                }
                // Halving would only show that every function fails.
                _ if general.kind != FaultKind::Hung || fault.kind == FaultKind::Hung => {
                    self.pin(&roots, fault)
                }
                _ => self.narrow(&roots, fault, self.harness.patience),
            };
        }
        if is_error && !self.harness.tolerates_rejection && tool.rejects(self.source.text())? {
            return Err(self.rejection(fault));
        }
        self.narrow(&roots, fault, self.harness.patience)
    }

    fn rejection(&self, fault: Fault) -> Error {
        let (name, first) = (
            self.source.name(),
            self.source.position(self.source.whole()).line,
        );
        let place = fault
            .errors
            .first()
            .map(|(line, _)| format!("{name}:{}", first + line - 1));
        Error::Rejected {
            place: place.unwrap_or(name.to_owned()),
            fault: Box::new(fault),
        }
    }

    fn patience_after(&self, fault: &Fault) -> Patience {
        match fault.kind {
            FaultKind::Hung => Patience::Quick,
            _ => self.harness.patience,
        }
    }

    fn attempt(&self, roots: &[usize], patience: Patience) -> Result<Attempt, StartError> {
        let part = self
            .source
            .excerpt(self.source.whole(), self.outline.part(roots));
        attempt(self.harness, &self.context, &part, patience)
    }

    fn compile(&self, roots: &[usize], patience: Patience) -> Result<Vec<Piece>, Error> {
        match self.attempt(roots, patience)? {
            Ok(sides) => {
                let guests = self.needed_by(roots, false).into_iter().collect();
                Ok(vec![Piece::Compiled { sides, guests }])
            }
            Err(fault) => self.narrow(roots, fault, patience),
        }
    }

    /// `roots` gave `fault` when run with `patience`.
    fn narrow(
        &self,
        roots: &[usize],
        fault: Fault,
        patience: Patience,
    ) -> Result<Vec<Piece>, Error> {
        let suspects = self.suspects(roots, &fault);
        if roots.len() <= 1 || suspects.len() == roots.len() {
            return match fault.kind {
                FaultKind::Hung if patience != self.harness.patience => {
                    self.compile(roots, self.harness.patience)
                }
                _ => self.pin(roots, fault),
            };
        }
        if self.harness.stops_at_fatal && fault.kind.is_fatal() {
            for half in roots.chunks(roots.len().div_ceil(2)) {
                if let Err(own) = self.attempt(half, patience)?
                    && own.kind.is_fatal()
                {
                    return self.narrow(half, own, patience);
                }
            }
        }
        let mut rest = roots.to_vec();
        rest.retain(|root| suspects.binary_search(root).is_err());
        let halves = if suspects.is_empty() || rest.len() > MAX_UNSPLIT_REST {
            2
        } else {
            1
        };
        let mut groups: Vec<&[usize]> = rest.chunks(rest.len().div_ceil(halves)).collect();
        groups.extend((!suspects.is_empty()).then_some(&suspects[..]));

        let patience = self.patience_after(&fault);
        let compile = |group: &&[usize]| self.compile(group, patience);
        let pieces: Result<Vec<_>, _> = {
            use rayon::prelude::*;
            groups.par_iter().map(compile).collect()
        };
        let mut pieces: Vec<Piece> = pieces?.into_iter().flatten().collect();
        // Functions that are each quick enough may well be too slow together.
        if fault.kind != FaultKind::Hung
            && pieces
                .iter()
                .all(|piece| matches!(piece, Piece::Compiled { .. }))
        {
            pieces.extend(self.pin_joint(roots, fault)?);
        }
        Ok(pieces)
    }

    /// The roots at which the tool reported errors, in order.
    fn suspects(&self, roots: &[usize], fault: &Fault) -> Vec<usize> {
        let errors = fault
            .errors
            .iter()
            .filter(|_| fault.kind == FaultKind::Error);
        let items = errors.filter_map(|(line, _)| self.outline.item_at_line(*line));
        let mut suspects: Vec<usize> = items
            .filter(|item| roots.binary_search(item).is_ok())
            .collect();
        suspects.sort_unstable();
        suspects.dedup();
        suspects
    }

    /// Blames each of `roots` for `fault`.
    fn pin(&self, roots: &[usize], fault: Fault) -> Result<Vec<Piece>, Error> {
        let fault = self.explain(roots, fault)?;
        let piece = |&root: &usize| {
            let mut errors = fault.errors.iter();
            let own = errors.find(|(line, _)| self.outline.item_at_line(*line) == Some(root));
            let own = own.filter(|_| fault.kind != FaultKind::Crashed);
            Piece::Failed {
                functions: self.outline.items()[root].functions.clone(),
                callees: self.needed_by(&[root], true),
                fault: Fault {
                    errors: own.into_iter().cloned().collect(),
                    output: fault.output.clone().filter(|_| roots.len() == 1),
                    log: fault.log.clone(),
                    ..Fault::new(
                        fault.kind,
                        own.map_or(&fault.reason, |(_, message)| message),
                    )
                },
            }
        };
        Ok(roots.iter().map(piece).collect())
    }

    /// The functions fail together, but not in parts. Blames the first that makes them fail.
    fn pin_joint(&self, roots: &[usize], mut fault: Fault) -> Result<Vec<Piece>, Error> {
        let (mut passing, mut failing) = (0, roots.len());
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            match self.attempt(&roots[..middle], self.harness.patience)? {
                Ok(_) => passing = middle,
                Err(smaller) => (failing, fault) = (middle, smaller),
            }
        }
        let mut fault = self.explain(&roots[..failing], fault)?;
        fault
            .reason
            .push_str(" (only together with the functions before it)");
        let functions = self.outline.items()[roots[passing]].functions.clone();
        Ok(vec![Piece::Failed {
            functions,
            callees: Vec::new(),
            fault,
        }])
    }

    /// Settles what kind of fault `roots` gave.
    fn explain(&self, roots: &[usize], fault: Fault) -> Result<Fault, Error> {
        let mut fault = self
            .harness
            .tool
            .diagnose(&self.outline.part(roots), fault)?;
        if fault.kind == FaultKind::Rejected && !self.harness.tolerates_rejection {
            return Err(self.rejection(fault));
        }
        if let (FaultKind::Unreadable, Some(output)) = (fault.kind, &fault.output)
            && !self.tool_vouches_for(output)?
        {
            fault.kind = FaultKind::Invalid;
            let (_, problem) = fault.reason.split_once(": ").unwrap_or_default();
            fault.reason = problem.to_owned();
        }
        Ok(fault)
    }

    /// Whether the tool has a verifier, and that accepts `text`. Its release of MLIR may allow
    /// what ours does not.
    fn tool_vouches_for(&self, text: &str) -> Result<bool, StartError> {
        let tool = &self.harness.tool;
        let reader = tool.reader().unwrap_or_else(|| tool.clone());
        Ok(reader.run(INVALID_PROGRAM, Patience::Full)?.is_err()
            && reader.run(text, Patience::Full)?.is_ok())
    }

    /// The other functions, private or public, in the part for `roots`.
    fn needed_by(&self, roots: &[usize], is_private: bool) -> Vec<String> {
        let items = self
            .outline
            .items()
            .iter()
            .enumerate()
            .zip(self.outline.closure(roots));
        let chosen = items.filter(|&((index, item), is_present)| {
            is_present && item.is_private == is_private && roots.binary_search(&index).is_err()
        });
        chosen
            .flat_map(|((_, item), _)| item.functions.clone())
            .collect()
    }
}
