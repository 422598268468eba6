//! Shares time among the families of program by their reward for each unit of cost: a multi-armed
//! bandit that matches probabilities and forgets.
//!
//! It does not settle on the best arm, since faults may lie in any family that the pass changes.

/// What is kept of the past each time that something is learnt.
const MEMORY: f64 = 0.75;

/// The part of the time that goes to all arms, whatever they gain.
const EXPLORATION: f64 = 1.0 / 16.0;

/// What every arm is credited with. It is hopeful, so that a few bad draws do not end an arm.
const PRIOR: Yield = Yield {
    programs: 4.0,
    reward: 1.0,
    cost: 0.002,
};

/// What some programs gained, and what they cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Yield {
    pub programs: f64,
    pub reward: f64,
    /// In seconds, as estimated from the programs. A clock would make campaigns differ.
    pub cost: f64,
}

impl Yield {
    /// Keeps `share` of it.
    pub(super) fn fade(&mut self, share: f64) {
        self.programs *= share;
        self.reward *= share;
        self.cost *= share;
    }
}

impl std::ops::AddAssign for Yield {
    fn add_assign(&mut self, more: Self) {
        self.programs += more.programs;
        self.reward += more.reward;
        self.cost += more.cost;
    }
}

pub struct Bandit {
    /// What the time of each arm is multiplied by.
    priors: Vec<f64>,
    yields: Vec<Yield>,
}

impl Bandit {
    pub fn new(priors: Vec<f64>) -> Self {
        let yields = vec![Yield::default(); priors.len()];
        Self { priors, yields }
    }

    pub fn favour(&mut self, arm: usize, factor: f64) {
        self.priors[arm] *= factor;
    }

    pub fn learn(&mut self, gains: impl Iterator<Item = (usize, Yield)>) {
        self.yields.iter_mut().for_each(|past| past.fade(MEMORY));
        gains.for_each(|(arm, gained)| self.yields[arm] += gained);
    }

    /// How many of `count` programs each arm gets. An `offset` that is drawn from 0 to 1 does the
    /// rounding, so that the smallest share still comes up.
    pub fn share_out(&self, count: u64, offset: f64) -> Vec<u64> {
        let weights = self.weights();
        let total: f64 = weights.iter().sum();
        let (mut sum, mut given) = (0.0, 0);
        let share = |weight| {
            sum += weight;
            let so_far = count.min((sum / total * count as f64 + offset) as u64);
            so_far - std::mem::replace(&mut given, so_far)
        };
        weights.iter().map(share).collect()
    }

    /// Each arm's share of the time, over what one of its programs costs.
    fn weights(&self) -> Vec<f64> {
        let arms = self.yields.iter().zip(&self.priors);
        let arms = arms.map(|(&(mut past), &prior)| {
            past += PRIOR;
            // Rewards fall with the root of the time spent. Squaring undoes that, so that in the
            // end time is in proportion to how often an arm is rewarded.
            let rate = past.reward / past.cost;
            (prior, prior * rate * rate, past.cost / past.programs)
        });
        let priors: f64 = self.priors.iter().sum();
        let merits: f64 = arms.clone().map(|(_, merit, _)| merit).sum();
        let weight = |(prior, merit, cost): (f64, f64, f64)| {
            (EXPLORATION * prior / priors + (1.0 - EXPLORATION) * merit / merits) / cost
        };
        arms.map(weight).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The programs that each arm gets after some rounds, given the reward and the cost of one.
    fn settled(arms: &[(f64, f64)]) -> Vec<u64> {
        let mut bandit = Bandit::new(vec![1.0; arms.len()]);
        for _ in 0..4 {
            let counts = bandit.share_out(1000, 0.5).into_iter();
            let gain = |(count, &(reward, cost)): (u64, &(f64, f64))| Yield {
                programs: count as f64,
                reward: count as f64 * reward,
                cost: count as f64 * cost,
            };
            bandit.learn(counts.zip(arms).map(gain).enumerate());
        }
        bandit.share_out(1000, 0.5)
    }

    #[test]
    fn the_arm_that_pays_gets_most_and_none_is_dropped() {
        let counts = settled(&[(0.0, 2e-4), (0.1, 2e-4), (0.0, 2e-4)]);
        assert_eq!(counts.iter().sum::<u64>(), 1000);
        assert!(counts[1] > 900 && counts[0] > 0, "{counts:?}");
    }

    #[test]
    fn a_costly_arm_gets_no_more_time_than_a_cheap_one() {
        let counts = settled(&[(0.0, 2e-4), (0.0, 0.05)]);
        assert!(counts[1] <= 4, "{counts:?}");
    }
}
